import { setMaxListeners } from "node:events";
import { isMillwrightError, messageOf, needsPerson } from "@/server/core/errors";
import type { AnyEvent } from "@/server/core/work/decider";
import { handBack, retryLater } from "@/server/core/work/retry";
import { taskKey, type WorkOwner } from "@/server/core/work/state";
import { outlastOutage } from "@/server/platform/db/outlast-outage";
import { changeOwner, type DecideOn } from "@/server/platform/log/change-owner";
import { deciderOf } from "@/server/platform/log/deciders";
import { loadOwner } from "@/server/platform/log/load-owner";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";
import { logger } from "@/server/platform/logger";
import { watchDisk } from "@/workers/sandbox/store/disk-room";
import type { AnyJob } from "./leased-job";
import { liveText } from "./live-text";
import type { TakenLease } from "./take-lease";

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

/** The owner decides on a fault that a person can mend. Any other is the factory's own, and the work is tried again. */
function afterFault(owner: WorkOwner, key: string, error: unknown, at: number): AnyEvent {
  if (needsPerson(error)) return deciderOf(owner.id).halt(error.message);
  return retryLater(owner, { key, reason: messageOf(error), at });
}

export function runJob(lease: TakenLease, perform: (job: AnyJob) => Promise<void>): RunningJob {
  const { owner, work, token } = lease;
  const key = taskKey(work.task);
  const stream = runStream(owner.id);
  const controller = new AbortController();
  // Each gate, workspace and command of the job listens, so Node's warning at 11 would be a false alarm.
  setMaxListeners(0, controller.signal);
  /** Aborts when the worker gives the job up, and no longer waits for the database on its behalf. */
  const patience = new AbortController();
  const checkDisk = watchDisk();
  const live = liveText({ runId: owner.id, work: work.id });
  const cleanUps: (() => Promise<unknown>)[] = [live.end];
  const isOurs = (now: WorkOwner): boolean => now.work[key]?.lease?.token === token;
  const abort = (): void => controller.abort(new LeaseLost());
  let latest = owner;
  let calls = 0;
  let draining = false;

  /** Only a result can finish the work. Work that ends as its call settles, or on a fault, was stopped. */
  async function append(decide: DecideOn<WorkOwner, AnyEvent>, { isResult = false } = {}): Promise<WorkOwner> {
    latest = await changeOwner({
      id: owner.id,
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
          // A stop or a full disk can break a command, and that failure must not count as the coder's.
          controller.signal.throwIfAborted();
          checkDisk();
          return Array.isArray(decide) ? decide : decide(now, transaction);
        },
        { isResult: true },
      ),
    recordPaid: (decide) => outlastOutage(patience.signal, () => append(decide)),
    until: (check) => waitFor({ stream, signal: controller.signal }, async () => check(await loadOwner(owner.id))),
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

  async function reportFailure(error: unknown): Promise<void> {
    if (draining) {
      await append((_, { at }) => [handBack(key, "Its worker stopped.", at)]);
    } else if (!(error instanceof LeaseLost)) {
      if (!isMillwrightError(error)) logger.warn({ err: error, run: owner.id, work: key }, "Work failed");
      await outlastOutage(patience.signal, () => append((now, { at }) => [afterFault(now, key, error, at)]));
    }
  }

  /** When the disk is full, that is the cause of the failure, whatever its message says. */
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
      await reportFailure(error).catch(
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
