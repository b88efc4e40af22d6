import { renderToStaticMarkup } from "react-dom/server";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { expect, test } from "vitest";
import { newIssue } from "@/server/core/run/issues/evolve";
import { contractSchema } from "@/server/core/run/plan/contract";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { newRun } from "../run/evolve";
import { periodReport } from "./period-report";
import { costText, linksTo } from "./report-parts";
import { runReport } from "./run-report";

const link = linksTo("http://127.0.0.1:3000");

/** Both kinds of report, with `words` wherever a person or a model can write. */
function reports(words, attempts = 2) {
  const by = { id: "1", name: words };
  const policy = projectSettingsSchema.parse({});
  const run = newRun({ id: "r", projectId: "p", title: words, brief: "", branch: "b", policy, autoSign: false, by }, 0);
  const contract = contractSchema.parse({ key: "a", title: "-", objective: "-", criteria: ["-"], claims: ["*"] });
  const issue = newIssue({ ...contract, title: words });
  issue.attempts = Array.from({ length: attempts }, (_, index) => ({
    number: index + 1,
    startedAt: (index + 1) * 60_000,
    endedAt: (index + 1) * 60_000 + 5_000,
    failure: index < attempts - 1 ? { cause: "gate", text: words, counted: true } : null,
    merged: index === attempts - 1,
  }));
  const inbox = { n: { title: words, detail: words } };
  Object.assign(run, { order: ["a"], issues: { a: issue }, inbox, ended: { how: "cancelled", at: 1e9 } });
  const spending = [{ project: words, role: words, model: words, usd: 0, tokens: 9, calls: 1, unpricedCalls: 1 }];
  const acts = [{ type: "plan.signed", at: 1_000, actorName: words }];
  const listed = { id: "r", title: words, project: words, status: "ready", filedAt: new Date(0), costUsd: null };
  const period = {
    ...{ from: "2026-01-01", to: "2026-01-02", project: null, medianReadyMs: null, spending, dailySpending: [] },
    ...{ filed: [], merged: [], failures: [], newest: [listed] },
    mostRetried: [{ runId: "r", title: words, key: "a", count: 1 }],
  };
  return [runReport({ run, projectName: words, acts, spending }, link), periodReport(period, link)];
}

const tags = (markdown) =>
  renderToStaticMarkup(<Markdown remarkPlugins={[remarkGfm]}>{markdown}</Markdown>).match(/<[^>]+>/g);

test("a run's report has its timeline in order, its retries and its unknown cost", () => {
  const [report] = reports("Maya");
  expect(report).toContain(
    [
      "| 1970-01-01 00:00:00 |  | Maya filed the brief |",
      "| 1970-01-01 00:00:01 | 1s | Maya signed the plan |",
      "| 1970-01-01 00:01:00 | 1m 0s | a, attempt 1, 5s: failed (red gate) |",
      "| 1970-01-01 00:02:00 | 2m 0s | a, attempt 2, 5s: merged |",
    ].join("\n"),
  );
  expect(report).toContain("| [a](<http://127.0.0.1:3000/runs/r/issues/a>) | 1 | Red gate | Maya |");
  expect(report).toContain("| Maya | 1 | 9 | Unknown |");
});

test.each([
  "a | b\n\n# Heading\n- item",
  "x](http://127.0.0.1:9/) ![i](http://127.0.0.1:9/i.png) http://127.0.0.1:9/",
  "<img src=x> **bold** <!-- ~~gone~~",
  "ends in \\",
  "a ` tick",
  `${"long ".repeat(31)}\`cut | here\``,
])("%j adds no element and no link to a report", (words) => {
  expect(reports(words).map(tags)).toEqual(reports("plain").map(tags));
});

test("a long run keeps its first and last moments, and says how much is left out", () => {
  const [report] = reports("Maya", 1_000);
  expect(report).toMatch(/filed the brief[\s\S]*804 more are not shown[\s\S]*attempt 1000[\s\S]*Cancelled/);
  expect(report).toContain("799 more are not shown.");
  expect(report.split("\n").length).toBeLessThan(450);
});

test("a sum with an unknown price is never shown as a price", () => {
  expect(costText({ usd: 1.239, unpricedCalls: 1 })).toBe("Unknown, at least $1.23");
  expect(costText({ usd: 0.001, unpricedCalls: 1 })).toBe("Unknown");
  expect(costText({ usd: 1.239, unpricedCalls: 0 })).toBe("$1.24");
});
