import { z } from "zod";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import type { Actor } from "@/server/core/team/actor";
import { messagesToPlanner } from "../amendments/lookup";
import { event, type RunEvent } from "../events";
import { refuse, refuseWhileMerging } from "../refuse";
import type { Run } from "../state";
import { signablePlan, signature, unsignedPlan } from "./advance-plan";
import { checkPlan } from "./check-plan";
import { type PlanDraft, planDraftSchema } from "./contract";
import { draftToEdit, latestPlan } from "./plan-settings";

const MAX_VERSIONS = 100;

function requireValid(draft: PlanDraft, run: Run): void {
  const problems = checkPlan(draft, run);
  if (problems.length > 0) refuse(problems.join(" "), "invalid");
}

function requireNewVersionAllowed(run: Run): void {
  refuseWhileMerging(run);
  if (run.plans.length >= MAX_VERSIONS) refuse(`A plan has at most ${MAX_VERSIONS} versions. File a new brief.`);
}

/** A signature names the version that the person read. */
export function signPlan(run: Run, { version, by }: { version: number; by: Actor }): RunEvent[] {
  if (run.signed?.version === version) refuse(`${run.signed.by.name} has already signed this plan.`);
  const signable = signablePlan(run) ?? refuse("There is no plan to sign yet; it is still being written or checked.");
  if (signable.plan.version !== version)
    refuse(`The plan is now at version ${signable.plan.version}. Read that one before you sign.`);
  requireValid(draftToEdit(run, signable.plan), run);
  return [signature(run, signable.plan, signable.baseline, by)];
}

export interface PlanEdit extends Edit<PlanDraft> {
  version: number;
  draft: PlanDraft;
  by: Actor;
}

/** With `shown`, the edit is carried over to the latest version. Without, it must be an edit of that version. */
export function editPlan(run: Run, { version, draft, shown, overwrite, by }: PlanEdit): RunEvent[] {
  if (run.planRequest) refuse("The planner is at work on a new version. Wait for it, then save again.");
  const latest = latestPlan(run);
  if (!latest || (!shown && latest.version !== version))
    refuse(`The plan is now at version ${latest?.version ?? 0}. Make your change to that one.`);
  requireNewVersionAllowed(run);
  const { plan } = mergeEdit({
    what: "the plan",
    note: `The plan is now at version ${latest.version}.`,
    schema: z.object({ plan: planDraftSchema }),
    current: { plan: draftToEdit(run, latest) },
    shown: shown ? { plan: shown } : undefined,
    change: { plan: draft },
    overwrite,
    indivisible: ["criteria", "gates", "preview", "services", "outputSchema"],
  });
  requireValid(plan, run);
  return [event("plan.proposed", { draft: plan, by })];
}

export function revisePlan(run: Run, { message, by }: { message: string; by: Actor }): RunEvent[] {
  requireNewVersionAllowed(run);
  return [event("plan.requested", { feedback: [message], revisions: 0, by })];
}

/** How far the plan had come when a person looked: its latest version, and the messages to the planner. */
export const planProgressSchema = z.object({ version: z.int(), messages: z.int() });

export function discardPlan(
  run: Run,
  { by, ...edit }: { by: Actor } & Edit<z.infer<typeof planProgressSchema>>,
): RunEvent[] {
  if (!run.signed) refuse("No version has been signed yet, so there is none to go back to. Cancel the run instead.");
  if (!run.planRequest && !unsignedPlan(run)) refuse("There is no unsigned version.");
  const current = { version: run.plans.length, messages: messagesToPlanner(run).length };
  mergeEdit({
    ...edit,
    what: "the plan",
    schema: planProgressSchema,
    current,
    change: {},
    restsOn: ["version", "messages"],
  });
  return [event("plan.discarded", { by })];
}
