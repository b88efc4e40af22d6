import { POLICY_ID } from "@/server/core/autonomy/autonomy-settings";
import type { Actor } from "@/server/core/team/actor";
import { event, type RunEvent } from "../events";
import { waiveFindings } from "../findings/acts";
import { findingAt } from "../lookup";
import { refuse } from "../refuse";
import type { Run } from "../state";
import { whyNotMerge } from "./may-merge";

function withWaived(run: Run, ids: readonly string[]): Run {
  const waived = ids.map((id) => [id, { ...findingAt(run, id), status: "waived" }]);
  return { ...run, findings: { ...run.findings, ...Object.fromEntries(waived) } };
}

/** The open S3s, where nothing else stands in the way of an approval. */
export function waivableAtApproval(run: Run): string[] {
  const ids = Object.values(run.findings).flatMap(({ id, severity, status }) =>
    severity === "S3" && status === "open" ? id : [],
  );
  return whyNotMerge(withWaived(run, ids)) === null ? ids : [];
}

/** An approval names the commit that the person looked at, and the findings that they saw and waive with it. */
export function approveMerge(
  run: Run,
  { commit, waive, by }: { commit: string; waive?: { ids: string[]; reason: string }; by: Actor },
): RunEvent[] {
  // Another approver may have waived one a moment ago.
  const ids = waive?.ids.filter((id) => findingAt(run, id).status !== "waived") ?? [];
  const waivers = waive ? waiveFindings(run, { ids, reason: waive.reason, by }) : [];
  const reason = whyNotMerge(withWaived(run, ids));
  if (reason) refuse(`The merge cannot be approved. ${reason}`);
  if (commit !== run.integration?.head)
    refuse("The branch has moved since you looked. Read it again before you approve.");
  if (!run.manualMerge && waivers.length === 0 && run.approvals.some((approval) => approval.by.id === by.id))
    refuse("You have already approved this commit.");
  return [...waivers, event("run.approved", { commit, by })];
}

/** The approvers whose approval ends with a change of policy. The new policy approves again if it would. */
export function approversWithdrawn(run: Run): string[] {
  return run.approvals.map(({ by }) => by.id).filter((id) => id === POLICY_ID);
}

export function changePolicy(run: Run, { policy, by }: { policy: Run["policy"]; by: Actor }): RunEvent[] {
  return [event("run.policy", { policy, withdrawn: approversWithdrawn(run), by })];
}
