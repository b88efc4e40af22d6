import type { Evidence } from "@/server/core/evidence/evidence";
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
}

export async function readMerge(runId: string): Promise<MergeView> {
  const run = await readRun(runId);
  const { manualMerge, ended, integration } = run;
  const approvals = run.approvals.filter(({ commit }) => commit === integration?.head);
  return { ...(await evidenceOf(run)), approvals, manualMerge, ended, approvalsMissing: approvalsMissing(run) };
}
