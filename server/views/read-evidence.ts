import { readAttendance } from "@/server/attended/read-attendance";
import { withAttendance } from "@/server/core/attended/held-out";
import { buildEvidence } from "@/server/core/evidence/build-evidence";
import type { Evidence } from "@/server/core/evidence/evidence";
import type { Run } from "@/server/core/run/state";
import { readRun } from "@/server/runs/read-run";
import { type PlacedValidation, readValidations } from "./read-validations";

export async function evidenceOf(run: Run): Promise<{ evidence: Evidence; validations: PlacedValidation[] }> {
  const { train, head } = run.integration ?? {};
  // The train that landed the head ran every gate on it, and a later one may have run some again.
  const since = train ? await readValidations({ runId: run.id, train: { gte: train } }) : [];
  const validations = since.filter(({ commit }) => commit === head);
  return { evidence: withAttendance(buildEvidence({ run, validations }), await readAttendance(run.id)), validations };
}

export async function readEvidence(runId: string): Promise<Evidence> {
  return (await evidenceOf(await readRun(runId))).evidence;
}
