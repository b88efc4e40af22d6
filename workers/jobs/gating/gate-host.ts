import { MillwrightError } from "@/server/core/errors";
import type { TestBlobs } from "@/server/core/gates/validation";
import { event } from "@/server/core/run/events";
import { pool } from "@/server/platform/db/pool";
import { putBlob } from "@/server/platform/log/blobs";
import { hide, reveal } from "@/server/platform/log/redact";
import { put, writeRows } from "@/server/platform/log/write-rows";
import type { GateHost, GateResult } from "@/workers/gates/gate-host";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { fairSlots, type InSlot } from "@/workers/runtime/fair-slots";
import { gateSlots } from "@/workers/runtime/heartbeat";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";

/** How package managers report a registry's outage. That is not the coder's fault, so the gates wait and run again. */
const REGISTRY_OUTAGE =
  /^.{0,200}(\b(E|FETCH_)(429|50[234])\b|(429|50[234]) \(?(Too Many|Bad Gateway|Service Unavailable|Gateway Time)|too many (429|50[234]) error|\bETIMEDOUT\b).{0,200}/im;

let slots: InSlot | undefined;

/** This worker's slots, which all its gates share. */
export const inGateSlot: InSlot = (claimant, work) => {
  slots ??= fairSlots(gateSlots());
  return slots(claimant, work);
};

export function keptPasses(projectId: string, stream: string): GateHost["passes"] {
  return {
    async get(key) {
      const query = `SELECT value FROM "Pass" WHERE "projectId" = $1 AND key = $2`;
      const [pass] = (await pool().query<{ value: { report?: unknown } }>(query, [projectId, key])).rows;
      const kept = pass && (await reveal(pass.value, stream, { projectId }));
      // Names that have lost a secret for good would pass for other tests.
      return kept && !JSON.stringify(kept.report ?? null).includes("[redacted") ? kept : null;
    },
    async put(key, value) {
      const row = {
        projectId,
        key,
        stream,
        value: await hide(value, stream),
        createdAt: new Date(),
      };
      await writeRows(pool(), [put("Pass", [row])]);
    },
  };
}

/** Gates over the log: each result becomes a validation, and `tests` gathers the named results of the gates proper. */
export function openGateHost(context: JobContext): GateHost & { tests: TestBlobs } {
  const { job, repository, settings } = context;
  const { run, task, stream, signal } = job;
  const tests: TestBlobs = {};
  const putText = async (value: string | object): Promise<string> => {
    const redacted = await hide(value, stream);
    return putBlob(Buffer.from(typeof redacted === "string" ? redacted : JSON.stringify(redacted)));
  };

  async function record({ log, tests: results, screenshots, ...verdict }: GateResult): Promise<void> {
    const [logBlob, testsBlob, shots] = await Promise.all([
      log ? putText(log) : null,
      results ? putText(results) : null,
      Promise.all(
        screenshots.map(async ({ name, base64 }) => ({ name, blob: await putBlob(Buffer.from(base64, "base64")) })),
      ),
    ]);
    if (testsBlob && verdict.purpose === "gate") tests[verdict.gate] = testsBlob;
    await job.record(({ validationCount }, { at }) => [
      event("validation.recorded", {
        validation: { ...verdict, number: validationCount + 1, at, log: logBlob, tests: testsBlob, screenshots: shots },
        issue: task.kind === "check" ? task.issue : null,
        attempt: task.kind === "check" ? task.attempt : null,
        train: task.kind === "train" ? task.number : null,
      }),
    ]);
  }

  return {
    repository,
    settings,
    signal,
    tests,
    record,
    onOutput: job.live,
    async open(commit, settings) {
      const onSetupOutput = (text: string): void => job.live("setup", text);
      const workspace = await openWorkspace({ ...context.workspaceOptions(commit), settings, onSetupOutput });
      const outage = workspace.setupFailure?.step === "setup" && REGISTRY_OUTAGE.exec(workspace.setupFailure.output);
      if (!outage) return workspace;
      await workspace.close();
      throw new MillwrightError("unavailable", `A package registry is not answering: ${outage[0].trim()}`);
    },
    inSlot: (work) => inGateSlot({ project: run.projectId, run: run.id, priority: job.work.priority, signal }, work),
    passes: keptPasses(run.projectId, stream),
  };
}
