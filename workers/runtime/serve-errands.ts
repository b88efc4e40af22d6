import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { messageOf } from "@/server/core/errors";
import { listen } from "@/server/platform/db/listen";
import { outlastOutage } from "@/server/platform/db/outlast-outage";
import { loadRun } from "@/server/platform/log/load-run";
import { answerErrand, ERRAND_OFFERED, type TakenErrand, takeErrand } from "@/server/platform/queue/take-errand";
import { readCredentials } from "@/server/projects/credentials";
import { findProject, readProject } from "@/server/projects/read-project";
import { resolveOrigin } from "@/workers/git/resolve-origin";
import { performErrand } from "@/workers/jobs/errands";
import { gitCredentialsOf } from "@/workers/jobs/forge/project-forge";
import { ownObstacle } from "./own-obstacle";
import { findObstacle, probeObstacle } from "./reach-project";
import { stopStoppables } from "./stoppable";

const MAX_ERRANDS = 16;
/** One that takes longer, such as a first clone, is offered again once this worker has gone. */
const FINISH_MS = 5_000;

/** Whether the errand's repository is out of this worker's reach, so that another may succeed where it has failed. */
async function isOutOfReach({ name, data }: TakenErrand): Promise<boolean> {
  const named = data as { runId?: string; projectId?: string | null; origin: string };
  if (name === "probe-origin" || name === "check-readiness") {
    const { kind, origin } = resolveOrigin(named.origin);
    if (kind === "path") return !existsSync(origin);
    const known = await findProject(origin);
    const credentials = await (known ? gitCredentialsOf(known) : readCredentials(named.projectId ?? ""));
    return (await probeObstacle({ origin, credentials })) !== null;
  }
  const projectId = named.runId ? (await loadRun(named.runId)).projectId : named.projectId;
  if (!projectId) return false;
  return (await findObstacle(projectId, (await readProject(projectId)).settings.environment)) !== null;
}

async function serve(id: string, worker: string, closing: AbortSignal): Promise<void> {
  const errand = await takeErrand({ id, worker });
  if (!errand) return;
  const answer = await performErrand(errand).catch((error) => ({ message: messageOf(error) }));
  const declined = "message" in answer && (ownObstacle() !== null || (await isOutOfReach(errand).catch(() => false)));
  await outlastOutage(closing, () => answerErrand({ id, worker, answer, declined }));
}

export async function serveErrands(worker: string): Promise<{ close(): Promise<void> }> {
  const running = new PQueue({ concurrency: MAX_ERRANDS });
  const closing = new AbortController();
  const unlisten = await listen({
    channel: ERRAND_OFFERED,
    onNotify: (id) => running.add(() => serve(id, worker, closing.signal)),
  });
  return {
    async close() {
      unlisten();
      closing.abort();
      running.clear();
      await stopStoppables();
      await Promise.race([running.onIdle(), sleep(FINISH_MS, null, { ref: false })]);
    },
  };
}
