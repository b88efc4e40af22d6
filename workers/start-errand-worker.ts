import { randomUUID } from "node:crypto";
import { LEASE_MS } from "@/server/platform/queue/leases";
import { forgetWorkers, heartbeat } from "./runtime/heartbeat";
import { serveErrands } from "./runtime/serve-errands";

/** A worker that carries on no run, for a command that must not set agents to work. */
export async function startErrandWorker(): Promise<{ stop(): Promise<void> }> {
  const id = randomUUID();
  const beat = heartbeat(id);
  await beat([]);
  const timer = setInterval(() => beat([]).catch(() => undefined), LEASE_MS / 3);
  const errands = await serveErrands(id);
  return {
    async stop() {
      await errands.close();
      clearInterval(timer);
      await forgetWorkers([id]).catch(() => undefined);
    },
  };
}
