import { readAttendance } from "@/server/attended/read-attendance";
import { withAttendance } from "@/server/core/attended/held-out";
import { buildEvidence } from "@/server/core/evidence/build-evidence";
import type { Evidence } from "@/server/core/evidence/evidence";
import type { TestBlobs, TestResult } from "@/server/core/gates/validation";
import { withMcpUses } from "@/server/core/outside/shared-servers";
import type { Run } from "@/server/core/run/state";
import { readBlob } from "@/server/platform/log/blobs";
import { hide } from "@/server/platform/log/redact";
import { runStream } from "@/server/platform/log/streams";
import { type PlacedValidation, readValidations } from "./read-validations";

/** They were stored with marks for secrets, as the run's own names are shown. */
async function readTests(blobs: TestBlobs = {}): Promise<TestResult[]> {
  const stored = await Promise.all(Object.values(blobs).map(readBlob));
  return stored.flatMap((bytes) => (bytes ? (JSON.parse(bytes.toString()) as TestResult[]) : []));
}

export async function evidenceOf(given: Run): Promise<{ evidence: Evidence; validations: PlacedValidation[] }> {
  const run = await hide(given, runStream(given.id));
  const { train, head } = run.integration ?? {};
  // The train that landed the head ran every gate on it, and a later one may have run some again.
  const since = train ? await readValidations({ runId: run.id, train: { gte: train } }) : [];
  const validations = since.filter(({ commit }) => commit === head);
  const tests = await hide(await readTests(train ? run.integration?.tests : {}), runStream(run.id));
  const attendance = await hide(await readAttendance(run.id), runStream(run.id));
  const evidence = withMcpUses(buildEvidence({ run, validations, tests }), run.mcpUses);
  return { evidence: withAttendance(evidence, attendance), validations };
}
