import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "bullmq";
import PQueue from "p-queue";
import { isMillwrightError, MillwrightError } from "@/server/core/errors";
import { outlastOutage } from "@/server/platform/db/outlast-outage";
import { pool } from "@/server/platform/db/pool";
import { logger } from "@/server/platform/logger";
import { ANSWERED_CHANNEL, type JobAnswer, type JobMessage } from "@/server/platform/queue/jobs";
import { safeMessageOf } from "@/server/platform/secrets/known-secrets";
import { type JobControls, parsePayload, type ShortJob } from "./define-job";
import { ownObstacle } from "./own-obstacle";
import { isMeantFor, passOn, type ThisWorker } from "./route-job";

export const MAX_AWAITED_JOBS = 16;

interface ShortJobRunner {
  serve(job: Job): Promise<void>;
  /** Runs a job that nobody awaits. A failure is logged, and the job's schedule is its retry. */
  runHere(name: string, payload?: string): Promise<unknown>;
  cancel(id: string): void;
  /** Aborts the jobs that nobody awaits, or all of them, and gives them `waitMs` to end. */
  stop(which: "unawaited" | "all", waitMs: number): Promise<void>;
}

export function serveShortJobs(worker: ThisWorker, jobs: Record<string, ShortJob>): ShortJobRunner {
  const running = new Set<{ awaitedAs?: string; controller: AbortController; task: Promise<unknown> }>();
  const answering = new PQueue({ concurrency: MAX_AWAITED_JOBS });
  const stopped = new AbortController();
  let isStopping = false;

  /** From here on the job can be cancelled, and a stopping worker waits for it. */
  function track<T>(awaitedAs: string | undefined, start: (controls: JobControls) => Promise<T>): Promise<T> {
    const controller = new AbortController();
    const keepRunning = (task: Promise<unknown>): void => {
      const entry = { awaitedAs, controller, task };
      running.add(entry);
      void Promise.allSettled([task]).then(() => running.delete(entry));
    };
    const result = start({ signal: controller.signal, keepRunning });
    keepRunning(result);
    return result;
  }

  async function perform(name: string, payload: string, controls: JobControls): Promise<unknown> {
    const definition = jobs[name];
    if (!definition) throw new Error(`This worker has no job "${name}". Upgrade every process of the instance.`);
    controls.signal.throwIfAborted();
    return definition.run(parsePayload(name, definition, JSON.parse(payload)), controls);
  }

  function runHere(name: string, payload = "{}"): Promise<unknown> {
    return track(undefined, (controls) => perform(name, payload, controls)).catch(
      (err) => isStopping || logger.warn({ err, job: name }, "A job failed"),
    );
  }

  async function answerTo({ name, data: { payload } }: Job<JobMessage>, controls: JobControls): Promise<JobAnswer> {
    try {
      return { result: await perform(name, payload, controls) };
    } catch (error) {
      const obstacle = ownObstacle() ?? (await jobs[name]?.obstacle?.(JSON.parse(payload)).catch(() => null));
      const code = isMillwrightError(error) ? error.code : undefined;
      return {
        // A token that a forge refuses must not read as the caller's own login having lapsed.
        code: code === "unauthorized" ? "invalid" : code,
        message: await safeMessageOf(error),
        declined: Boolean(obstacle),
      };
    }
  }

  async function answer(job: Job<JobMessage>, controls: JobControls): Promise<void> {
    // The caller asks another worker once this one has gone.
    if (stopped.signal.aborted) return;
    const text = JSON.stringify(await answerTo(job, controls));
    await outlastOutage(stopped.signal, async () => {
      // A job's return value would stay in the queue's history, so the answer goes into its data.
      await job.updateData({ payload: "", answer: text });
      await pool().query("SELECT pg_notify($1, $2)", [ANSWERED_CHANNEL, job.id]);
    });
  }

  return {
    runHere,
    async serve(job) {
      const { payload, awaitedAs }: JobMessage = job.data;
      // A job that the queue repeats after its answer, or whose caller has left, has no payload.
      if (!payload) return;
      if (awaitedAs) return track(awaitedAs, (controls) => answering.add(() => answer(job, controls)));
      const isOurs = !isStopping && isMeantFor(worker, jobs[job.name]?.schedule ?? {});
      // A worker with a full disk still tells people so, if no other can.
      const passed = (!isOurs || ownObstacle() !== null) && (await passOn(worker, job));
      if (isOurs && !passed) await runHere(job.name, payload);
    },
    cancel(id) {
      for (const { awaitedAs, controller } of running)
        if (awaitedAs === id) controller.abort(new MillwrightError("conflict", "It was stopped."));
    },
    async stop(which, waitMs) {
      isStopping = true;
      if (which === "all") stopped.abort();
      const stopping = [...running].filter(({ awaitedAs }) => which === "all" || !awaitedAs);
      for (const { controller } of stopping)
        controller.abort(new MillwrightError("unavailable", "The worker stopped. Try again."));
      const ended = Promise.allSettled(stopping.map(({ task }) => task));
      await Promise.race([ended, sleep(waitMs, null, { ref: false })]);
    },
  };
}
