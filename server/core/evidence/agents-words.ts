import { createHash } from "node:crypto";
import type { Attempt, CodersWord, Issue } from "@/server/core/run/issues/state";
import { hasMergedWork, issuesInOrder, planAt } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { AgentsWord } from "./evidence";

type List = "assumptions" | "notChecked";

/** Not every model fills in the lists, so such sentences are also taken from its summary. */
const SIGNS: Record<List, RegExp> = {
  assumptions: /\bassum|\bI (chose|decided|went with|picked)\b/i,
  notChecked:
    /\b(could ?n[o']t|can ?n?[o']t|did ?n[o']t|unable to|not able to|have ?n[o']t) (\w+ )?(check|run|test|verif|confirm|tr[yi])|\bnot (been )?(checked|run|tested|verified)\b|\bun(tested|verified|checked)\b/i,
};

function sentencesIn({ summary }: CodersWord, list: List): string[] {
  return summary
    .replaceAll("’", "'")
    .split(/\n+|(?<=[.!?])\s+(?=[A-Z])/)
    .filter((sentence) => SIGNS[list].test(sentence))
    .map((sentence) => sentence.replace(/^\s*[-*]\s+/, "").trim());
}

/** Each attempt goes on from the one before, so all those up to the last that merged are in the branch, unless dropped. */
function shippedAttempts({ attempts }: Issue): Attempt[] {
  return attempts.slice(0, attempts.findLastIndex(({ merged }) => merged) + 1).filter(({ isDropped }) => !isDropped);
}

/** What an issue's coder has said of the work that merged. A list replaces only what it said since it last merged. */
function saidOf(run: Run, issue: Issue, list: List): AgentsWord[] {
  const { contract } = issue;
  let said = new Map<string, AgentsWord>();
  let kept = new Map(said);
  for (const { submission, startedAt, merged } of shippedAttempts(issue)) {
    if (!submission) continue;
    if (submission[list]) said = new Map(kept);
    const later = run.amendments.find(({ kind, carriedOut, at }) => kind === "request" && carriedOut && at > startedAt);
    for (const text of submission[list] ?? sentencesIn(submission, list))
      said.set(text, { issue: contract.key, text, before: later?.id ?? null });
    if (merged) kept = new Map(said);
  }
  return [...said.values()].slice(-40);
}

/** Short, and the same whenever it is shown, so that a coder can name the statement. */
export function wordId({ text }: Pick<AgentsWord, "text">): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 6);
}

/** Leaves out what a coder has said that its own merged work made untrue. */
function standing(run: Run, words: AgentsWord[]): AgentsWord[] {
  const outdated = issuesInOrder(run).flatMap((issue) =>
    shippedAttempts(issue).flatMap(({ submission }) => submission?.outdated ?? []),
  );
  return words.filter(({ text }) => !outdated.includes(text));
}

export function codersUnchecked(run: Run): AgentsWord[] {
  return standing(
    run,
    issuesInOrder(run).flatMap((issue) => saidOf(run, issue, "notChecked")),
  );
}

/** The choices that agents say they made, and the questions that they were left to settle alone. */
export function assumptionsOf(run: Run): AgentsWord[] {
  if (!run.signed) return [];
  const plan = planAt(run, run.signed.version);
  const before =
    run.amendments.find(({ kind, carriedOut, at }) => kind === "request" && carriedOut && at > plan.at)?.id ?? null;
  const leftTo = (issue: string | null): AgentsWord[] =>
    run.questions
      .filter((each) => each.leftToAgent && each.issue === issue)
      .map(({ text }) => ({
        issue,
        before: null,
        text: `Nobody was expected to answer this, so it decided alone: ${text}`,
      }));
  const ofPlanner = plan.draft.assumptions ?? (leftTo(null).length > 0 ? sentencesIn(plan.draft, "assumptions") : []);
  return standing(run, [
    ...leftTo(null),
    ...ofPlanner.map((text) => ({ issue: null, text, before })),
    ...issuesInOrder(run)
      .filter(hasMergedWork)
      .flatMap((issue) => [...leftTo(issue.contract.key), ...saidOf(run, issue, "assumptions")]),
  ]);
}
