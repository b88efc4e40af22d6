import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { packageRoot } from "@/server/platform/paths";
import { byRole, call, steps, submitPlan } from "./scripted-model/by-role";
import type { Script, ScriptedAnswer, ScriptedRequest } from "./scripted-model/script";
import { CHAPTERS, type Chapter, FINDINGS, FIXES } from "./story";

export const SAMPLE = join(packageRoot(), "demo", "sample");
export const BRIEF = readFileSync(join(SAMPLE, "brief.md"), "utf8");

const SUMMARY =
  "Six small issues, each with its own files and tests. The rounding helpers come first, because discounts and tax both need them and can then be built side by side. Due dates depend on nothing. The totals and the printed invoice join it all up.";

function say(text: string, ...answers: ScriptedAnswer[]): ScriptedAnswer {
  return { text, calls: answers.flatMap(({ calls = [] }) => calls) };
}

function filesOf(key: string): { path: string; content: string }[] {
  const folder = join(SAMPLE, "changes", key);
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => ({ path: relative(folder, file), content: readFileSync(file, "utf8") }));
}

function chapterOf({ issue }: ScriptedRequest): Chapter | undefined {
  return CHAPTERS.find(({ key }) => key === issue);
}

function findingOf({ issue }: ScriptedRequest): (typeof FINDINGS)[keyof typeof FINDINGS] | undefined {
  return FINDINGS[issue as keyof typeof FINDINGS];
}

const triager: Script = ({ system, prompt }) =>
  (system + prompt).includes(BRIEF.slice(2, BRIEF.indexOf("\n")))
    ? say(
        "This is about invoices, needs no dependency and says what done looks like.",
        call("submit_triage", { verdict: "accept", reason: "It fits the mission." }),
      )
    : call("submit_triage", {
        verdict: "reject",
        reason:
          "This demo's model is scripted, and knows only the sample brief. For a brief of your own, run `npm start` and connect a model.",
      });

const planner: Script = (request) => {
  const contracts = CHAPTERS.map(({ key, title, objective, dependsOn, criteria }) => ({
    ...{ key, title, objective, dependsOn },
    criteria: criteria.map(([text]) => text),
    claims: filesOf(key).map(({ path }) => path),
  }));
  if (request.messages.filter(({ role }) => role === "user").length > 1) {
    return submitPlan(contracts, {
      summary: `A scripted planner cannot follow your message, so this is the same plan. You can edit it yourself.\n\n${SUMMARY}`,
    });
  }
  return steps(
    say(
      "I'll see what is there before I cut the work.",
      call("read", { path: "src/money.js" }),
      call("read", { path: "src/line.js" }),
    ),
    say(
      "Amounts are whole cents, and nothing rounds yet. That is the shared piece, so it goes first and the rest can fan out from it.",
      submitPlan(contracts, { summary: SUMMARY }),
    ),
  )(request);
};

const coder: Script = (request) => {
  const chapter = chapterOf(request);
  const fix = FIXES[request.issue ?? ""];
  if (chapter && request.attempt === 1) {
    const files = filesOf(chapter.key);
    const [start, write, summary] = chapter.says;
    return steps(
      say(start, call("read", { path: chapter.reads })),
      say(write, ...files.map((file) => call("write", file))),
      say(
        "Now the new tests.",
        call("bash", { command: `node --test ${files.find(({ path }) => path.startsWith("test"))?.path}` }),
      ),
      say("They pass, so I'm submitting.", call("submit_work", { summary })),
    )(request);
  }
  if (!fix || request.attempt !== 2)
    return call("give_up", {
      reason: "This demo's model is scripted, and has no reply for this. Drop the issue, or mend it yourself.",
    });
  const { says, ...edit } = fix;
  return steps(
    say(says[0], call("edit", edit), call("bash", { command: "node --test" })),
    say("The whole suite passes.", call("submit_work", { summary: says[1] })),
  )(request);
};

const reviewer: Script = (request) => {
  const chapter = chapterOf(request);
  if (!chapter)
    return say(
      "Each point of the brief has an issue that covers it, and the parts agree on whole cents.",
      call("submit_review", {
        findings: [],
        summary:
          "Invoices now have discounts, tax by rate, due dates, totals and a printable form. Amounts stay in whole cents, and the parts share one rule for rounding.",
      }),
    );
  const raised = request.attempt === 1 ? findingOf(request) : undefined;
  const criteria = chapter.criteria.map(([, test, evidence], index) => ({
    criterion: index + 1,
    met: true,
    test,
    evidence,
  }));
  return steps(
    say(
      "I have the contract and the diff. I'll wait for the factory's own run of the gates.",
      call("gate_results", {}),
    ),
    say(
      `Each criterion has code that meets it, and a test. ${raised ? "One thing worries me, and I'm raising it." : "I have nothing to add to what the gates show."}`,
      call("submit_review", { findings: raised ? [raised.finding] : [], criteria }),
    ),
  )(request);
};

const verifier: Script = (request) => {
  const { command, verdict } = findingOf(request) ?? FINDINGS.print;
  return steps(
    say("I'll run it rather than argue about it.", call("bash", { command })),
    say(verdict.confirmed ? "It is real." : "It does not happen.", call("submit_verdict", verdict)),
  )(request);
};

export const demoScript = byRole({
  triager,
  planner,
  coder,
  reviewer,
  verifier,
  scribe: ({ tools }) =>
    tools.includes("submit_articles")
      ? call("submit_articles", { articles: [] })
      : call("submit_lessons", { lessons: [] }),
  "plan-reviewer": say(
    "Every point of the brief is covered, and no two issues claim the same file.",
    call("submit_review", { findings: [] }),
  ),
});
