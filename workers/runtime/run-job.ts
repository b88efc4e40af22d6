import { setMaxListeners } from "node:events";
import { isMillwrightError, messageOf } from "@/server/core/errors";
import { event, type RunEvent } from "@/server/core/run/events";
import type { Run, Work } from "@/server/core/run/state";
import { taskKey } from "@/server/core/run/task";
import { outlastOutage } from "@/server/platform/db/outlast-outage";
import { changeRun, type Decide } from "@/server/platform/log/change-run";
import { loadRun } from "@/server/platform/log/load-run";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";
import { logger } from "@/server/platform/logger";
import { watchDisk } from "@/workers/sandbox/store/disk-room";
import type { AnyJob } from "./job";
import { liveText } from "./live-text";

const MAX_BACK_OFF_MS = 5 * 60_000;

class LeaseLost extends Error {
  override readonly message = "The work has ended, or another worker has taken it over.";
}

export interface RunningJob {
  ended: Promise<void>;
  /** Stops now. */
  abort(): void;
  /** Stops as soon as no paid call is under way, and hands the work back. */
  drain(): void;
}

/** A fault that a person can mend stops the run. Any other is the factory's own: the work waits, and is tried again. */
function afterFault(key: string, work: Work, error: unknown, at: number): RunEvent {
  if (isMillwrightError(error) && error.code !== "unavailable") return event("run.halted", { reason: error.message });
  const wait = Math.min(MAX_BACK_OFF_MS, 1000 * 2 ** (work.delay?.faults ?? 0));
  return event("work.delayed", { key, reason: messageOf(error), until: at + wait, fault: true });
}

export function runJob(
  lease: { run: Run; work: Work; token: string },
  perform: (job: AnyJob) => Promise<void>,
): RunningJob {
  const { run, work, token } = lease;
  const key = taskKey(work.task);
  const stream = runStream(run.id);
  const controller = new AbortController();
  // Each gate, workspace and command of the job listens, so Node's warning at 11 would be a false alarm.
  setMaxListeners(0, controller.signal);
  /** Aborts when the worker gives the job up, and no longer waits for the database on its behalf. */
  const patience = new AbortController();
  const checkDisk = watchDisk();
  const live = liveText({ runId: run.id, work: work.id });
  const cleanUps: (() => Promise<unknown>)[] = [live.end];
  const isOurs = (now: Run): boolean => now.work[key]?.lease?.token === token;
  const abort = (): void => controller.abort(new LeaseLost());
  let latest = run;
  let calls = 0;
  let draining = false;

  /** Only a result can finish the work. Work that ends as its call settles, or on a fault, was stopped. */
  async function append(decide: Decide, { isResult = false } = {}): Promise<Run> {
    latest = await changeRun({
      runId: run.id,
      finished: isResult ? key : undefined,
      decide(now, transaction) {
        if (!isOurs(now)) throw new LeaseLost();
        return decide(now, transaction);
      },
    });
    return latest;
  }

  const job: AnyJob = {
    ...lease,
    task: work.task,
    key,
    stream,
    signal: controller.signal,
    latest: () => latest,
    record: (decide) =>
      append(
        (now, transaction) => {
          // Either can break a command, whose failure would then pass for the coder's.
          controller.signal.throwIfAborted();
          checkDisk();
          return Array.isArray(decide) ? decide : decide(now, transaction);
        },
        { isResult: true },
      ),
    recordPaid: (decide) => outlastOutage(patience.signal, () => append(decide)),
    until: (check) => waitFor({ stream, signal: controller.signal }, async () => check(await loadRun(run.id))),
    live: live.add,
    beginCall() {
      calls += 1;
      return () => {
        calls -= 1;
        if ((draining && calls === 0) || !isOurs(latest)) abort();
      };
    },
    onEnd: (cleanUp) => cleanUps.push(cleanUp),
  };

  async function handBack(error: unknown): Promise<void> {
    if (draining) {
      await append((_, { at }) => [
        event("work.delayed", { key, reason: "Its worker stopped.", until: at, fault: false }),
      ]);
    } else if (!(error instanceof LeaseLost)) {
      if (!isMillwrightError(error)) logger.warn({ err: error, run: run.id, work: key }, "Work failed");
      await outlastOutage(patience.signal, () =>
        append((now, { at }) => [afterFault(key, now.work[key] ?? work, error, at)]),
      );
    }
  }

  /** A full disk is the cause of whatever failed on it, however that reads. */
  function blameDisk(error: unknown): never {
    if (!(error instanceof LeaseLost)) checkDisk();
    throw error;
  }

  async function performAndReport(): Promise<void> {
    try {
      await perform(job).catch(blameDisk);
      if (isOurs(latest)) throw new Error("The work ended without a result.");
    } catch (error) {
      // If this fails too, the lease lapses and a sweep finds the work.
      await handBack(error).catch(
        (err) => err instanceof LeaseLost || logger.warn({ err }, "Work was not handed back"),
      );
    } finally {
      abort();
      await Promise.allSettled(cleanUps.map((cleanUp) => cleanUp()));
    }
  }

  return {
    ended: performAndReport(),
    abort() {
      patience.abort();
      abort();
    },
    drain() {
      draining = true;
      if (calls === 0) abort();
    },
  };
}
