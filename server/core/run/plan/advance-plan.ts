import { isReady } from "@/server/core/readiness/readiness";
import type { Actor } from "@/server/core/team/actor";
import { briefRound } from "../amendments/lookup";
import { openQuestionOf } from "../amendments/questions";
import { event, type RunEvent } from "../events";
import { isBlocking } from "../findings/defect";
import { describeDefect } from "../issues/describe-failures";
import type { Run } from "../state";
import type { Task } from "../task";
import { decideRevision } from "./decide-revision";
import {
  awaitedGates,
  awaitsOwnBaseline,
  awaitsSetupAgent,
  fixedParts,
  mendingOf,
  ownGates,
  planBaseline,
  planSettings,
  signedChange,
} from "./plan-settings";
import { advanceSetup, describeSetupOutcome, doubtsAboutMending } from "./setup-agent";
import type { Baseline, Plan, PlanState } from "./state";

const MAX_REVISIONS = 2;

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

/** What failed on the base, but for the gates that the plan says must wait for one of its issues. */
function unexpectedProblems(run: PlanState, plan: Plan, { problems }: Baseline): Baseline["problems"] {
  const awaited = awaitedGates(run, plan);
  return problems.filter(({ gate }) => !awaited.some((each) => each.gate === gate));
}

/** What the planner is told of the gates that it added to the project's, and that fail on the base. */
function failedAdditions(run: PlanState, plan: Plan): string[] {
  if (plan.author || !plan.review || ownGates(run).length === 0) return [];
  const baseline = planBaseline(run, plan);
  if ("awaits" in baseline) return [];
  const fixed = fixedParts(run, plan);
  const advice =
    "Correct this gate, or leave it out. If an issue brings what it needs, name the gate in that issue's `enables`.";
  return unexpectedProblems(run, plan, baseline)
    .filter(({ gate }) => gate !== null && !fixed.has(`gate:${gate}`))
    .map(({ message }) => `${message}\n\n${advice}`);
}

/** A plan may leave the gates to the set-up agent, which may then find none. */
function missingGates(run: PlanState, plan: Plan): string[] {
  if (plan.author || !run.setupAgent?.outcome || planSettings(run, plan).gates.length > 0) return [];
  return [`${describeSetupOutcome(run)}\n\nThere is still no gate, so the plan must supply \`gates\`.`];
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
  const failures = [
    ...(hasGate ? [] : ["There is no gate. Add one to millwright.yml, or to the plan."]),
    ...unexpectedProblems(run, plan, baseline)
      .filter(({ kind }) => !excused(kind))
      .map(({ message }) => message),
  ];
  const unmended = failures.length > 0 && !run.signed && !mendingOf(run) ? describeSetupOutcome(run) : null;
  return [
    ...failures,
    ...(unmended ? [unmended] : []),
    ...doubtsAboutMending(run),
    ...objections(plan).map((objection) => `The plan reviewer still objects. ${objection}`),
  ];
}

export function signature(run: Run, plan: Plan, baseline: Baseline, by: Actor): RunEvent {
  const settings = planSettings(run, plan);
  const revision = decideRevision(run, plan, settings);
  const keeps = signedChange(run, plan, baseline);
  return event("plan.signed", {
    version: plan.version,
    settings,
    baseline,
    ...(revision && { revision }),
    ...(keeps && { keeps }),
    by,
  });
}

export function advancePlan(run: Run): RunEvent[] {
  if (run.plans.length === 0 && !run.planRequest) return [event("plan.requested", { feedback: [], revisions: 0 })];
  const setup = isAccepted(run) ? advanceSetup(run) : [];
  if (setup.length > 0) return setup;
  const plan = unsignedPlan(run);
  if (!plan) return [];
  const feedback = [...objections(plan), ...failedAdditions(run, plan), ...missingGates(run, plan)];
  if (feedback.length > 0 && plan.revisions < MAX_REVISIONS) {
    return [event("plan.requested", { feedback, revisions: plan.revisions + 1 })];
  }
  const signable = run.autoSign && !run.signed && !run.paused ? signablePlan(run) : null;
  if (!signable || doubtsAbout(run, plan, signable.baseline).length > 0) return [];
  return [signature(run, plan, signable.baseline, run.filedBy)];
}

export function planningTasks(run: Run): Task[] {
  if (!run.survey) return [{ kind: "survey" }];
  // The base is checked while the planner works.
  const tasks: Task[] = awaitsOwnBaseline(run) ? [{ kind: "baseline", version: 0 }] : [];
  if (!isReady(run)) return run.readiness ? [] : [...tasks, { kind: "readiness" }];
  if (!isAccepted(run)) return run.triage ? tasks : [...tasks, { kind: "triage", round: briefRound(run) }];
  if (awaitsSetupAgent(run)) tasks.push({ kind: "setup", round: run.setupRounds ?? 1 });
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
