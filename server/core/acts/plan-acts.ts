import type { Actor } from "../actor";
import type { PlanDraft } from "../contract";
import { MillwrightError } from "../errors";
import { checkPlan } from "../plan/check-plan";
import { signablePlan, signature, unsignedPlan } from "../run/advance-plan";
import { event, type RunEvent } from "../run/events";
import type { Run } from "../run/state";
import { refuse } from "./refuse";

const MAX_VERSIONS = 100;

function requireValid(draft: PlanDraft, run: Run): void {
  const problems = checkPlan(draft, run);
  if (problems.length > 0) throw new MillwrightError("invalid", problems.join(" "));
}

function requireRoom(run: Run): void {
  if (run.plans.length >= MAX_VERSIONS) refuse(`A plan has at most ${MAX_VERSIONS} versions. File a new brief.`);
}

/** A signature names the version that the person read. */
export function signPlan(run: Run, { version, by }: { version: number; by: Actor }): RunEvent[] {
  if (run.signed?.version === version) refuse(`${run.signed.by.name} has already signed this plan.`);
  const signable = signablePlan(run) ?? refuse("There is no plan to sign yet; it is still being written or checked.");
  if (signable.plan.version !== version)
    refuse(`The plan is now at version ${signable.plan.version}. Read that one before you sign.`);
  requireValid(signable.plan.draft, run);
  return [signature(run, signable.plan, signable.baseline, by)];
}

export function editPlan(
  run: Run,
  { version, draft, by }: { version: number; draft: PlanDraft; by: Actor },
): RunEvent[] {
  if (run.planRequest) refuse("The planner is at work on a new version. Wait for it, then edit that.");
  const latest = run.plans.findLast(({ discarded }) => !discarded);
  if (latest?.version !== version)
    refuse(`The plan is now at version ${latest?.version ?? 0}. Make your change to that one.`);
  requireRoom(run);
  requireValid(draft, run);
  return [event("plan.proposed", { draft, by })];
}

export function revisePlan(run: Run, { message, by }: { message: string; by: Actor }): RunEvent[] {
  requireRoom(run);
  return [event("plan.requested", { feedback: [message], revisions: 0, by })];
}

export function discardPlan(run: Run, { by }: { by: Actor }): RunEvent[] {
  if (!run.signed) refuse("No version has been signed yet, so there is none to go back to. Cancel the run instead.");
  if (!run.planRequest && !unsignedPlan(run)) refuse("There is no unsigned version.");
  return [event("plan.discarded", { by })];
}
