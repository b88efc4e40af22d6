import type { Evidence } from "@/server/core/evidence/evidence";
import type { Finding } from "@/server/core/run/findings/state";
import { findingAt } from "@/server/core/run/lookup";
import { waivableAtApproval } from "@/server/core/run/shipping/acts";
import { approvalsMissing } from "@/server/core/run/shipping/may-merge";
import type { Run } from "@/server/core/run/state";
import { readRun } from "@/server/runs/read-run";
import { evidenceOf } from "./read-evidence";
import type { PlacedValidation } from "./read-validations";

export interface MergeView extends Pick<Run, "approvals" | "manualMerge" | "ended"> {
  evidence: Evidence;
  /** Those of the head, earlier ones of the same gate included. */
  validations: PlacedValidation[];
  approvalsMissing: number;
  /** The open S3s, where only they stand in the way of an approval. */
  waivable: Finding[];
}

export async function readMerge(runId: string): Promise<MergeView> {
  const run = await readRun(runId);
  const { manualMerge, ended, integration } = run;
  const approvals = run.approvals.filter(({ commit }) => commit === integration?.head);
  const waivable = waivableAtApproval(run).map((id) => findingAt(run, id));
  return {
    ...(await evidenceOf(run)),
    approvals,
    manualMerge,
    ended,
    waivable,
    approvalsMissing: approvalsMissing(run),
  };
}
