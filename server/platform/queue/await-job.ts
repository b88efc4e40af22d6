import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { MillwrightError } from "@/server/core/errors";
import { listen } from "../db/listen";
import { waitFor } from "../log/wait-for";
import { cancelJob } from "../log/watch";
import {
  ANSWERED_CHANNEL,
  type JobAnswer,
  type JobMessage,
  type JobName,
  type JobPayload,
  type JobResult,
} from "./jobs";
import { liveWorkers, pickWorker, requireWorker } from "./leases";
import { queue } from "./queues";

/** Long enough for a first clone of a large repository. */
const TIME_LIMIT_MS = 10 * 60_000;
/** How often a caller looks whether the job's worker is still there. */
const LOOK_AGAIN_MS = 1_000;

interface JobRequest {
  name: string;
  message: JobMessage;
  signal: AbortSignal;
}

/** Null if the worker has gone, or has left the job waiting while there are others to ask. */
async function askWorker(worker: string, { name, message, signal }: JobRequest): Promise<JobAnswer | null> {
  const own = await queue(`worker-${worker}`);
  const jobId = randomUUID();
  const job = await own.add(name, message, { jobId, removeOnComplete: { age: 60 }, removeOnFail: true });
  const overdueAt = Date.now() + LOOK_AGAIN_MS;
  const watch = (wake: () => void): Promise<() => void> =>
    listen({ channel: ANSWERED_CHANNEL, onNotify: (answered) => answered === jobId && wake() });
  try {
    return await waitFor({ watch, signal, everyMs: LOOK_AGAIN_MS }, async () => {
      const seen = await own.getJob(jobId);
      if (seen?.data.answer) return JSON.parse(seen.data.answer) as JobAnswer;
      if (Date.now() < overdueAt) return undefined;
      const workers = await liveWorkers();
      if (!seen || !workers.some(({ id }) => id === worker)) return null;
      // Removing fails once the job has begun.
      return !seen.processedOn && workers.length > 1 && (await own.remove(jobId)) ? null : undefined;
    });
  } finally {
    // The answer may hold code, so it does not stay in the queue.
    await job.updateData({}).catch(() => undefined);
  }
}

/** Asks one worker after another. A refusal stands only once every worker has declined. */
async function askWorkers(request: JobRequest): Promise<JobAnswer> {
  const declinedBy: string[] = [];
  const silent: string[] = [];
  let refusal: JobAnswer | undefined;
  for (;;) {
    const worker = (await pickWorker([...declinedBy, ...silent])) ?? (await pickWorker(declinedBy));
    if (!worker && refusal) return refusal;
    if (!worker) {
      // The only worker has died, and its successor may be starting.
      await sleep(LOOK_AGAIN_MS, null, request);
      continue;
    }
    const answer = await askWorker(worker, request);
    if (answer && !("message" in answer && answer.declined)) return answer;
    (answer ? declinedBy : silent).push(worker);
    refusal = answer ?? refusal;
  }
}

/** Has a worker do a short job, since the web app calls no model and runs no git. `cancelJob(id)` stops it. */
export async function awaitJob<Name extends JobName>(
  name: Name,
  payload: JobPayload<Name>,
  { id = randomUUID(), timeLimitMs = TIME_LIMIT_MS }: { id?: string; timeLimitMs?: number } = {},
): Promise<JobResult<Name>> {
  await requireWorker();
  const signal = AbortSignal.timeout(timeLimitMs);
  const message = { payload: JSON.stringify(payload), awaitedAs: id };
  const answer = await askWorkers({ name, message, signal }).catch(async (error) => {
    if (!signal.aborted) throw error;
    await cancelJob(id);
    const advice = "Check the workers' logs, and try again.";
    throw new MillwrightError("unavailable", `No worker answered within ${timeLimitMs / 1000} s. ${advice}`);
  });
  if (!("message" in answer)) return answer.result as JobResult<Name>;
  throw answer.code ? new MillwrightError(answer.code, answer.message) : new Error(answer.message);
}
