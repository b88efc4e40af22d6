import { isDeepStrictEqual } from "node:util";
import { outputSchemaProblem } from "@/server/core/agents/output-schema";
import { normaliseClaim } from "@/server/core/claims/claims";
import { patternsOf } from "@/server/core/claims/overlap";
import { MAX_GATES } from "@/server/core/settings/repo-settings";
import { gateNamed } from "@/server/core/settings/settings-change";
import { issuesInOrder, planAt } from "../lookup";
import type { Run } from "../state";
import { type Contract, canWrite, type PlanDraft } from "./contract";
import { awaitedGates, awaitsSetupAgent, ownSettings, planSettings } from "./plan-settings";
import { dependencyOrder } from "./schedule-plan";

type Planned = Pick<Run, "survey" | "baseline" | "setupAgent" | "issues" | "order"> &
  Partial<Pick<Run, "plans" | "signed">>;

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

function gateProblems(draft: PlanDraft, run: Planned): string[] {
  const names = (draft.gates ?? []).map(({ name }) => name);
  const count = planSettings(run, { draft }).gates.length;
  const problems = [
    count === 0 &&
      !awaitsSetupAgent(run) &&
      "There would be no gate, so the plan must supply `gates`, and `setup` if they need it.",
    count > MAX_GATES && `There would be ${count} gates, and at most ${MAX_GATES} are allowed.`,
    new Set(names).size < names.length && "Two gates have the same name.",
    ...(draft.withoutGates ?? []).map((name) =>
      names.includes(name)
        ? `The gate "${name}" is in both \`gates\` and \`withoutGates\`.`
        : !gateNamed(run.survey?.settings ?? {}, name) &&
          !gateNamed(ownSettings(run), name) &&
          `The project has no gate "${name}" to take out.`,
    ),
  ];
  return problems.filter((problem) => problem !== false);
}

/** The draft's issues that have been dropped, and that signing it would not bring back. */
export function stayingDropped(run: Pick<Run, "issues" | "plans" | "signed">, draft: PlanDraft): string[] {
  const signed = run.signed ? planAt(run, run.signed.version).draft.issues : [];
  // To put back an issue that the signed version left out is deliberate enough.
  return draft.issues
    .map(({ key }) => key)
    .filter((key) => run.issues[key]?.status === "dropped" && !draft.restores?.includes(key))
    .filter((key) => signed.some((issue) => issue.key === key));
}

/** The issues that would still have to be built, and those that stay dropped. */
function splitIssues(draft: PlanDraft, run: Planned): { open: Contract[]; dropped: string[] } {
  const dropped = stayingDropped({ plans: [], signed: null, ...run }, draft);
  const open = draft.issues.filter(({ key }) => !dropped.includes(key) && run.issues[key]?.status !== "merged");
  return { open, dropped };
}

function droppedProblems(draft: PlanDraft, run: Planned): string[] {
  const { open, dropped } = splitIssues(draft, run);
  const isDropped = (key: string): boolean =>
    run.issues[key]?.status === "dropped" && draft.issues.some((issue) => issue.key === key);
  return [
    ...(draft.restores ?? [])
      .filter((key) => !isDropped(key))
      .map((key) => `"${key}" is not a dropped issue of the plan, so it cannot be in \`restores\`.`),
    ...open.flatMap(({ key, dependsOn }) =>
      dependsOn
        .filter((other) => dropped.includes(other))
        .map((other) => `Issue "${key}" depends on "${other}", which was dropped. Bring that back, or do without it.`),
    ),
  ];
}

/** Every attempt must pass every gate, so no issue can be built before the one that brings a gate's tool. */
function enablingProblems(draft: PlanDraft, run: Planned): string[] {
  const { open, dropped } = splitIssues(draft, run);
  return awaitedGates(run, { draft }).flatMap(({ gate, issue }) => {
    if (dropped.includes(issue))
      return `The gate "${gate}" needs "${issue}", which was dropped. Bring that back, or take the gate out.`;
    if (!open.some(({ key }) => key === issue)) return [];
    const waiting = new Set([issue]);
    for (const { key, dependsOn } of dependencyOrder(draft.issues))
      if (dependsOn.some((other) => waiting.has(other))) waiting.add(key);
    const early = open.map(({ key }) => key).filter((key) => !waiting.has(key));
    return early.length > 0
      ? `The gate "${gate}" cannot pass before "${issue}" is done, so these must depend on it: ${early.join(", ")}.`
      : [];
  });
}

/** What is wrong with a draft, a sentence each. A plan with any problem is never shown for signing. */
export function checkPlan(draft: PlanDraft, run: Planned): string[] {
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
  if (problems.length === 0) problems.push(...droppedProblems(draft, run), ...enablingProblems(draft, run));
  if (run.survey) problems.push(...gateProblems(draft, run));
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
