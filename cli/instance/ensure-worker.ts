import { setTimeout } from "node:timers/promises";
import { logger } from "@/server/platform/logger";
import { joinFleet } from "@/server/platform/queue/join-fleet";
import { keyStanding, wrongKeyError } from "@/server/platform/secrets/check-key";
import type { RunningWorker } from "@/workers/runtime/run-worker";
import { hasStandingWorker } from "./standing-worker";

/** Longer than the launcher takes to replace a worker that died. */
const WATCH_MS = 5000;

/** Whether a command needs a worker. One for `answers` carries on no run. */
export type WorkerNeed = boolean | "answers";

async function startOwnWorker(need: WorkerNeed): Promise<RunningWorker> {
  await joinFleet({ mayReplaceKey: false });
  return (await import("@/workers/start-worker")).startWorker(need === "answers" ? need : "command");
}

/** Runs a worker in this process, unless the instance has one; and if that one goes, takes over from it. */
export async function ensureWorker(need: WorkerNeed): Promise<RunningWorker> {
  if (!(await hasStandingWorker())) return startOwnWorker(need);
  if ((await keyStanding()) === "wrong") throw wrongKeyError();
  const stopping = new AbortController();
  const takeover = takeOver(need, stopping.signal).catch((err) => {
    if (!stopping.signal.aborted) logger.error({ err }, "The instance's worker has gone, and ours did not start");
  });
  return {
    async stop() {
      stopping.abort();
      await (await takeover)?.stop();
    },
  };
}

async function takeOver(need: WorkerNeed, signal: AbortSignal): Promise<RunningWorker> {
  do await setTimeout(WATCH_MS, undefined, { signal });
  while (await hasStandingWorker().catch(() => true));
  return startOwnWorker(need);
}
