import { POLICY_ID } from "@/server/core/autonomy/autonomy-settings";
import type { Actor } from "@/server/core/team/actor";
import { event, type RunEvent } from "../events";
import { refuse } from "../refuse";
import type { Run } from "../state";
import { whyNotMerge } from "./may-merge";

/** An approval names the commit that the person looked at. */
export function approveMerge(run: Run, { commit, by }: { commit: string; by: Actor }): RunEvent[] {
  const reason = whyNotMerge(run);
  if (reason) refuse(`The merge cannot be approved. ${reason}`);
  if (commit !== run.integration?.head)
    refuse("The branch has moved since you looked. Read it again before you approve.");
  if (!run.manualMerge && run.approvals.some((approval) => approval.by.id === by.id))
    refuse("You have already approved this commit.");
  return [event("run.approved", { commit, by })];
}

/** The approvers whose approval ends with a change of policy. The new policy approves again if it would. */
export function approversWithdrawn(run: Run): string[] {
  return run.approvals.map(({ by }) => by.id).filter((id) => id === POLICY_ID);
}

export function changePolicy(run: Run, { policy, by }: { policy: Run["policy"]; by: Actor }): RunEvent[] {
  return [event("run.policy", { policy, withdrawn: approversWithdrawn(run), by })];
}
