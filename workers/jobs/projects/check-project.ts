import { z } from "zod";
import { beginCheck, type CheckId, updateCheck } from "@/server/checks/stored-check";
import { type CheckReport, emptyReport } from "@/server/core/check/check-report";
import { MillwrightError } from "@/server/core/errors";
import { projectStream } from "@/server/platform/log/streams";
import { knownSecrets, safeMessageOf } from "@/server/platform/secrets/known-secrets";
import { checkRepository, readHead, withoutSecrets } from "@/workers/gates/check-repository";
import { projectEnvironment } from "@/workers/jobs/context/project-environment";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { projectObstacle } from "@/workers/jobs/context/reach-project";
import { inGateSlot, keptPasses } from "@/workers/jobs/gating/gate-host";
import { readProjectSettings } from "@/workers/jobs/planning/project-settings";
import { defineJob } from "@/workers/runtime/define-job";
import { repeat } from "@/workers/runtime/keep-schedules";
import { ownObstacle } from "@/workers/runtime/own-obstacle";

const SAVE_EVERY_MS = 700;
const MAX_OUTPUT = 100_000;

interface Listeners {
  write(text: string): void;
  onProgress(report: CheckReport): void;
}

/** It shares slots and passes with runs, so a run that starts meanwhile does not do the same gates again. */
async function check({ projectId, checkId }: CheckId, signal: AbortSignal, listeners: Listeners): Promise<CheckReport> {
  const [sandbox, repository, secrets] = await Promise.all([
    projectEnvironment(projectId),
    projectRepository(projectId),
    knownSecrets(projectId),
  ]);
  const passes = keptPasses(projectId, projectStream(projectId));
  return checkRepository({
    ...listeners,
    repository,
    sandbox,
    signal,
    secrets,
    head: readHead(repository, (at) => readProjectSettings({ projectId, ...at })),
    inSlot: (task) => inGateSlot({ project: projectId, run: checkId, priority: 0, signal }, task),
    passes: {
      get: passes.get,
      // Only a run has a log in which to keep what a mark stands for.
      async put(key, value) {
        if (JSON.stringify(withoutSecrets(value, secrets)) === JSON.stringify(value)) await passes.put(key, value);
      },
    },
  });
}

async function checkAndStore(id: CheckId, stopped: AbortSignal): Promise<void> {
  const ended = new AbortController();
  const signal = AbortSignal.any([stopped, ended.signal]);
  let report = emptyReport();
  let output = "";
  let unsaved: { report?: CheckReport; output?: string } = {};
  const saving = repeat(SAVE_EVERY_MS, signal, async () => {
    const news = unsaved;
    unsaved = {};
    if (!(await updateCheck(id, news))) ended.abort();
  });
  const listeners: Listeners = {
    write(text) {
      output = (output + text).slice(-MAX_OUTPUT);
      unsaved.output = output;
    },
    onProgress(latest) {
      report = latest;
      unsaved.report = latest;
    },
  };
  const result = await check(id, signal, listeners).catch(async (error) =>
    signal.aborted ? null : { ...report, error: await safeMessageOf(error, id.projectId) },
  );
  ended.abort();
  await saving;
  await updateCheck(id, { status: result ? "done" : "interrupted", report: result ?? unsaved.report, output });
}

/** What `millwright check` does. It answers once it has begun, and goes on with nobody waiting. */
export const checkProject = defineJob({
  payload: z.object({ projectId: z.string(), checkId: z.string() }),
  obstacle: projectObstacle,
  async run(id, { signal, keepRunning }): Promise<null> {
    // Another worker may be able to do it, and can be asked only until this one has answered.
    const obstacle = ownObstacle() ?? (await projectObstacle(id));
    if (obstacle) throw new MillwrightError("unavailable", obstacle);
    if (await beginCheck(id)) keepRunning(checkAndStore(id, signal));
    return null;
  },
});
