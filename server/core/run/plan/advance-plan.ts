import { isDeepStrictEqual } from "node:util";
import { isReady } from "@/server/core/readiness/readiness";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Actor } from "@/server/core/team/actor";
import { briefRound } from "../amendments/lookup";
import { openQuestionOf } from "../amendments/questions";
import { event, type RunEvent } from "../events";
import { isBlocking } from "../findings/defect";
import { describeDefect } from "../issues/describe-failures";
import { decideDrop } from "../issues/judge-issues";
import { hasMergedWork, issuesInOrder } from "../lookup";
import type { Run } from "../state";
import type { Task } from "../task";
import type { PlanRevision } from "./evolve";
import { ownGates, planBaseline, planSettings } from "./plan-settings";
import type { Baseline, Plan, PlanState } from "./state";

const MAX_REVISIONS = 2;
const CONTRACT_CHANGED = "A new version of the plan changed this issue's contract. Bring the work in line with it.";

/** The latest version, while it is neither signed nor being replaced. */
export function unsignedPlan(run: PlanState): Plan | null {
  const plan = run.plans.at(-1);
  return plan && !plan.discarded && !run.planRequest && plan.version !== run.signed?.version ? plan : null;
}

/** Triage judges a brief against the project's mission and rules, so without either there is none. */
function isAccepted(run: PlanState): boolean {
  const governed = run.survey?.governance.some((name) => /^(mission|factory_rules)\.md$/i.test(name));
  return isReady(run) && (!governed || run.triage?.verdict === "accept");
}

function objections(plan: Plan): string[] {
  return (plan.review ?? []).filter(({ severity }) => isBlocking(severity)).map(describeDefect);
}

/** The plan that a person can sign now, with all that it rests on. */
export function signablePlan(run: PlanState): { plan: Plan; baseline: Baseline } | null {
  const plan = unsignedPlan(run);
  if (!plan?.analysis || !isAccepted(run) || (!plan.author && !plan.review)) return null;
  const baseline = planBaseline(run, plan);
  return "awaits" in baseline ? null : { plan, baseline };
}

/** Why only a person may sign this plan. */
export function doubtsAbout(run: PlanState, plan: Plan, baseline: Baseline): string[] {
  const hasGate = planSettings(run, plan).gates.length > 0;
  const roots = plan.draft.issues.filter(({ dependsOn }) => dependsOn.length === 0);
  // A repository without code has no tests yet, and a red gate may be what the plan's first fix is to mend.
  const excused = (kind: string): boolean =>
    kind !== "cannot-run" &&
    (!run.survey?.hasCode || (kind === "red" && roots.length === 1 && roots[0]?.kind === "fix"));
  return [
    ...(hasGate ? [] : ["There is no gate. Add one to millwright.yml, or to the plan."]),
    ...baseline.problems.filter(({ kind }) => !excused(kind)).map(({ message }) => message),
    ...objections(plan).map((objection) => `The plan reviewer still objects. ${objection}`),
  ];
}

/** Compares as the log stores them, where a field that is undefined is left out. */
function differ(a: object, b: object): boolean {
  return !isDeepStrictEqual(JSON.parse(JSON.stringify(a)), JSON.parse(JSON.stringify(b)));
}

/** What signing this plan with these settings does to the work under an earlier version, if there is one. */
export function decideRevision(run: Run, { draft }: Plan, settings: RepoSettings): PlanRevision | undefined {
  if (!run.signed) return undefined;
  const revision: PlanRevision = { changed: [], dropped: [], rerunGates: null };
  for (const issue of issuesInOrder(run)) {
    const contract = draft.issues.find(({ key }) => key === issue.contract.key);
    if (!contract) {
      if (!issue.upstream && !issue.isUnplanned && !hasMergedWork(issue)) revision.dropped.push(decideDrop(run, issue));
    } else if (issue.status === "dropped" || differ(issue.contract, contract)) {
      // Its findings stand until its code has been judged under the new contract.
      const feedback = issue.attempts.length > 0 ? [CONTRACT_CHANGED] : [];
      revision.changed.push({ issue: contract.key, unblocked: issue.block?.limit !== "s1", feedback });
    }
  }
  // What passed the old gates has not passed the new ones.
  if (differ(run.signed.settings, settings))
    revision.rerunGates = run.integration?.train ? settings.gates.map(({ name }) => name) : [];
  return revision;
}

export function signature(run: Run, plan: Plan, baseline: Baseline, by: Actor): RunEvent {
  const settings = planSettings(run, plan);
  const revision = decideRevision(run, plan, settings);
  return event("plan.signed", { version: plan.version, settings, baseline, ...(revision && { revision }), by });
}

export function advancePlan(run: Run): RunEvent[] {
  if (run.plans.length === 0 && !run.planRequest) return [event("plan.requested", { feedback: [], revisions: 0 })];
  const plan = unsignedPlan(run);
  if (!plan) return [];
  if (objections(plan).length > 0 && plan.revisions < MAX_REVISIONS) {
    return [event("plan.requested", { feedback: objections(plan), revisions: plan.revisions + 1 })];
  }
  const signable = run.autoSign && !run.signed && !run.paused ? signablePlan(run) : null;
  if (!signable || doubtsAbout(run, plan, signable.baseline).length > 0) return [];
  return [signature(run, plan, signable.baseline, run.filedBy)];
}

export function planningTasks(run: Run): Task[] {
  if (!run.survey) return [{ kind: "survey" }];
  // The base is checked while the planner works.
  const tasks: Task[] = ownGates(run).length > 0 && !run.baseline ? [{ kind: "baseline", version: 0 }] : [];
  if (!isReady(run)) return run.readiness ? [] : [...tasks, { kind: "readiness" }];
  if (!isAccepted(run)) return run.triage ? tasks : [...tasks, { kind: "triage", round: briefRound(run) }];
  if (openQuestionOf(run, null)) return tasks;
  if (run.planRequest) return [...tasks, { kind: "plan", request: run.planRequest.number }];
  const plan = unsignedPlan(run);
  if (!plan) return tasks;
  const baseline = planBaseline(run, plan);
  if ("awaits" in baseline && baseline.awaits > 0) tasks.push({ kind: "baseline", version: plan.version });
  if (!plan.analysis) tasks.push({ kind: "analyse", version: plan.version });
  else if (!plan.author && !plan.review) tasks.push({ kind: "plan-review", version: plan.version });
  return tasks;
}
