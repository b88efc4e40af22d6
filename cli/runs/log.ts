import { once } from "node:events";
import { plural } from "@/server/core/text/format";
import { withInstance } from "../instance/with-instance";
import { withClient } from "./client";

export function events({ run: runId }: { run: string }): Promise<void> {
  return withClient({ worker: false }, async (client) => {
    for (let after = 0; process.stdout.writable; ) {
      const page = await client.runs.events.query({ runId, after });
      const last = page.at(-1);
      if (!last) return;
      const lines = page.map(
        ({ seq, type, version, at, data }) => `${JSON.stringify({ seq, type, version, at: new Date(at), data })}\n`,
      );
      if (!process.stdout.write(lines.join(""))) await once(process.stdout, "drain").catch(() => undefined);
      after = last.seq;
    }
  });
}

export async function rebuild(): Promise<void> {
  const { rebuild: recreate } = await import("@/server/platform/projections/rebuild");
  const { streams, events: count } = await withInstance({ worker: false }, recreate);
  console.log(`Rebuilt the projections from ${plural(count, "event")} in ${plural(streams, "stream")}.`);
}
