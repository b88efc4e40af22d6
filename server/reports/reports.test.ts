import { expect, test } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { addPerson, local } from "@/e2e/support/people";
import { projectRow, runRow } from "@/e2e/support/projection-rows";
import { prisma } from "@/server/platform/db/prisma";

useDatabase();

function spend({ id: runId, projectId }, day, usd, more = {}) {
  const call = { issueKey: "", role: "coder", model: "priced", provider: "p", calls: 1, unpricedCalls: 0, ...more };
  const data = { ...call, runId, projectId, day: new Date(day), inputTokens: 0, outputTokens: 0, tokens: 100, usd };
  return prisma().spending.create({ data });
}

test("a period holds its own days, and only the projects that the reader sees", async () => {
  const [shop, hidden] = await Promise.all([projectRow("Shop"), projectRow("Hidden")]);
  const run = (title, at, more = {}) => runRow({ projectId: shop.id, title, filedAt: new Date(at), ...more });
  const before = await run("Before", "2026-02-28T23:59:59Z", { status: "merged", endedAt: new Date("2026-03-02") });
  const first = await run("First", "2026-03-01T00:00:00Z", { costUsd: 1.5, readyAt: new Date("2026-03-01T00:02Z") });
  const last = await run("Last", "2026-03-03T23:59:59Z", { status: "cancelled" });
  const after = await run("After", "2026-03-04T00:00:00Z");
  const secret = await run("Hidden work", "2026-03-02", { projectId: hidden.id });
  const trial = await run("Trial", "2026-03-02");
  const state = { trials: [{ runId: trial.id }] };
  await prisma().comparison.create({ data: { id: "c", projectId: shop.id, at: new Date(), state } });
  await Promise.all([
    spend(before, "2026-02-28", 50),
    spend(first, "2026-03-01", 1.5),
    spend(last, "2026-03-03", 0, { model: "unpriced", unpricedCalls: 1 }),
    spend(after, "2026-03-04", 50),
    spend(secret, "2026-03-02", 7, { model: "hidden" }),
  ]);
  const failure = { issueKey: "cart", cause: "gate", at: new Date("2026-03-01T10:00Z") };
  await prisma().failure.createMany({
    data: [first, first, secret, trial].map(({ id: runId, projectId }, seq) => ({
      ...failure,
      ...{ runId, projectId, seq, counted: seq > 0 },
    })),
  });

  const period = { from: "2026-03-01", to: "2026-03-03" };
  const { api } = await addPerson({ role: "viewer", projectIds: [shop.id] });
  const { markdown, fileName } = await api.reports.period(period);
  expect(fileName).toBe("report-2026-03-01-to-2026-03-03.md");
  for (const line of [
    "**Filed:** 2 runs (now building: 1, cancelled: 1)",
    "**Median time to ready:** 2m 0s",
    "**Cost:** Unknown, at least $1.50 (200 tokens)",
    "| 2026-03-01 | 1 | 0 | 2 | $1.50 |\n| 2026-03-02 | 0 | 1 | 0 | $0.00 |\n| 2026-03-03 | 1 | 0 | 0 | Unknown |",
    "| Red gate | 2 | 1 |",
    `| [cart](<http://127.0.0.1:3000/runs/${first.id}/issues/cart>) | [First](`,
    "| priced | 1 | 100 | $1.50 | – |\n| unpriced | 1 | 100 | Unknown |",
    "| Shop | 2026-03-03 23:59 | cancelled | 0 of 0 | Unknown |",
  ])
    expect(markdown).toContain(line);
  expect(markdown).not.toMatch(/hidden|Before|After|Trial/i);

  expect((await local.reports.period(period)).markdown).toContain(`${hidden.id}>) | 1 | 100 | $7.00 |`);
  expect((await local.reports.period({ ...period, projectId: shop.id })).markdown).not.toMatch(/hidden/i);
});

test("two projects of one name have a cost each", async () => {
  const projects = await Promise.all([projectRow("api"), projectRow("api")]);
  for (const [index, { id: projectId }] of projects.entries())
    await spend(await runRow({ projectId }), "2024-05-01", index + 1);
  const { markdown } = await local.reports.period({ to: "2024-05-01" });
  for (const [index, { id }] of projects.entries())
    expect(markdown).toContain(`/projects/${id}>) | 1 | 100 | $${index + 1}.00 |`);
});

test("thousands of runs are all counted, by month, and the newest are listed", async () => {
  const { id: projectId } = await projectRow("Busy");
  await prisma().$executeRaw`
    INSERT INTO "Run" (id, "projectId", title, status, "filedById", "filedByName", "filedAt", "updatedAt", "issuesTotal", "issuesMerged", tokens, state)
    SELECT 'r' || n, ${projectId}, 'Brief ' || n, 'ready', '', '', '2025-01-01T00:00Z'::timestamptz + n * interval '1 hour', now(), 1, 1, 0, '{}'
    FROM generate_series(0, 4999) n`;
  const { markdown } = await local.reports.period({ to: "2025-12-31", days: 365 });
  expect(markdown).toContain("**Filed:** 5,000 runs");
  expect(markdown).toContain("| 2025-01 | 744 |");
  expect(markdown.match(/\[Brief \d+\]/g)).toHaveLength(200);
  expect(markdown).toContain("[Brief 4999]");
  expect(markdown).toContain("4,800 more are not shown.");
});

test.each([
  [{ from: "2026-02-30" }, "not a day"],
  [{ to: "1/3/2026" }, "not a day"],
  [{ from: "2026-03-02", to: "2026-03-01" }, "ends before it begins"],
  [{ from: "2024-01-01", to: "2025-01-01" }, "at most 366 days"],
  [{ days: 0 }, "from 1 to 366"],
])("the period %j is refused", async (period, message) => {
  await expect(local.reports.period(period)).rejects.toThrow(message);
});
