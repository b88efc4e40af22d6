import { isDeepStrictEqual } from "node:util";
import { outputSchemaProblem } from "@/server/core/agents/output-schema";
import { normaliseClaim } from "@/server/core/claims/claims";
import { patternsOf } from "@/server/core/claims/overlap";
import { issuesInOrder } from "../lookup";
import type { Run } from "../state";
import { type Contract, canWrite, type PlanDraft } from "./contract";
import { ownGates } from "./plan-settings";
import { dependencyOrder } from "./schedule-plan";

const MAX_PLAN_CHARACTERS = 2_000_000;
/** Scheduling compares every claim with every other. */
const MAX_CLAIMS = 3_000;

export function claimProblem(claim: string): string | null {
  const segments = normaliseClaim(claim).split(/[/{},]/);
  if (/^([/~]|[A-Za-z]:[/\\])/.test(claim) || segments.includes("..")) return "lies outside the repository";
  if (segments.some((segment) => segment.toLowerCase() === ".git")) return "is inside .git";
  if (claim.includes("\\")) return "has a backslash; separate folders with /";
  if (claim.startsWith("!")) return "is a negation; list only what may change";
  if (normaliseClaim(claim) === "" || claim.includes("//")) return "is not a path";
  return claim.split("*").length > 12 ? "has too many wildcards" : null;
}

function contractProblems(contract: Contract, keys: Set<string>): string[] {
  const schemaProblem = contract.outputSchema ? outputSchemaProblem(contract.outputSchema) : null;
  const { dependsOn, claims, tools } = contract;
  const problems = [
    ...dependsOn.map((key) => !keys.has(key) && `it depends on "${key}", which is not in the plan`),
    ...claims.map((claim) => claimProblem(claim) && `the claim "${claim}" ${claimProblem(claim)}`),
    schemaProblem && `its outputSchema is not valid: ${schemaProblem}`,
    !canWrite(tools) && "none of its tools can change a file; add write, edit or bash",
  ];
  return problems.filter(Boolean).map((problem) => `Issue "${contract.key}": ${problem}.`);
}

/** What is wrong with a draft, a sentence each. A plan with any problem is never shown for signing. */
export function checkPlan(draft: PlanDraft, run: Pick<Run, "survey" | "baseline" | "issues" | "order">): string[] {
  if (JSON.stringify(draft).length > MAX_PLAN_CHARACTERS)
    return ["The plan is longer than 2,000,000 characters. Shorten its issues, or split the brief."];
  let count = 0;
  for (const { claims } of draft.issues) {
    count += patternsOf(claims).length;
    if (count > MAX_CLAIMS)
      return [
        "The plan has more than 3,000 claims, counting each choice in braces. Claim folders, or split the brief.",
      ];
  }
  const keys = new Set(draft.issues.map(({ key }) => key));
  const problems = draft.issues.flatMap((contract, index) => {
    const isRepeat = draft.issues.findIndex(({ key }) => key === contract.key) < index;
    return [...(isRepeat ? [`The key "${contract.key}" is used twice.`] : []), ...contractProblems(contract, keys)];
  });
  if (problems.length === 0) {
    const ordered = new Set(dependencyOrder(draft.issues));
    const circling = draft.issues.filter((issue) => !ordered.has(issue)).map(({ key }) => key);
    if (circling.length > 0)
      problems.push(`These issues are on, or behind, a cycle of dependencies: ${circling.join(", ")}.`);
  }
  if (run.survey && ownGates(run).length === 0) {
    const names = (draft.gates ?? []).map(({ name }) => name);
    if (names.length === 0)
      problems.push("The repository has no gates, so the plan must supply `gates`, and `setup` if they need it.");
    if (new Set(names).size < names.length) problems.push("Two gates have the same name.");
  }
  for (const issue of issuesInOrder(run)) {
    const planned = draft.issues.find(({ key }) => key === issue.contract.key);
    if (planned && issue.isUnplanned) {
      problems.push(`The key "${planned.key}" is that of a requested change, which is no part of the plan.`);
    } else if (
      planned &&
      (issue.upstream || (issue.status === "merged" && !isDeepStrictEqual(planned, issue.contract)))
    ) {
      problems.push(
        `Issue "${issue.contract.key}" has merged, so its contract cannot change. Add a new issue instead.`,
      );
    }
  }
  return problems;
}
