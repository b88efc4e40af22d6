import { joinFleet } from "@/server/platform/queue/join-fleet";
import { startWorker } from "@/workers/start-worker";
import { SIGTERM_DRAIN_MS, withInterruption } from "../instance/interruption";
import { openDatabase, withDatabase } from "../instance/open-database";
import { announceStandingWorker } from "../instance/standing-worker";
import { reportReady } from "../instance/supervise";

export function worker(): Promise<void> {
  return withInterruption((interrupted) =>
    withDatabase(openDatabase(), async () => {
      // `millwright start` has joined for its own worker.
      if (!process.connected) await joinFleet({ mayReplaceKey: false });
      const working = await startWorker("standing");
      const withdraw = await announceStandingWorker();
      if (process.connected) reportReady();
      else console.log("The worker is running. Ctrl+C stops it.");
      const { signal } = await interrupted;
      await withdraw();
      await working.stop(signal === "SIGTERM" ? SIGTERM_DRAIN_MS : undefined);
    }),
  );
}
