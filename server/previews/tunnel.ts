import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Duplex } from "node:stream";
import { listen } from "@/server/platform/db/listen";
import { pool } from "@/server/platform/db/pool";

// Connections from the web app to a worker's sandbox go through Postgres, the one thing that both are sure to reach.

/** NOTIFY takes 8,000 bytes, and base64 makes four of three. */
const PIECE_BYTES = 5_700;
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;
const ANSWER_MS = 10_000;
const [READY, CLOSED] = ["ready", "closed"];

async function notify(channel: string, payloads: string[]): Promise<void> {
  await pool().query("SELECT pg_notify($1, payload) FROM unnest($2::text[]) payload", [channel, payloads]);
}

/** The index keeps Postgres from folding equal pieces into one. */
function piecesOf(chunk: Buffer): string[] {
  return Array.from(
    { length: Math.ceil(chunk.length / PIECE_BYTES) },
    (_, index) => `${index} ${chunk.toString("base64", index * PIECE_BYTES, (index + 1) * PIECE_BYTES)}`,
  );
}

async function openEnd(own: string, other: string): Promise<Duplex> {
  const end = new Duplex({
    read: () => undefined,
    writev(chunks, done) {
      notify(other, piecesOf(Buffer.concat(chunks.map(({ chunk }) => chunk)))).then(() => done(), done);
    },
    final(done) {
      notify(other, [CLOSED]).then(() => done(), done);
    },
  });
  // There is no half-closing: either side's end is the connection's.
  for (const event of ["error", "end", "finish"]) end.on(event, () => end.destroy());
  const unlisten = await listen({
    channel: own,
    onNotify(payload) {
      if (payload === READY) end.emit(READY);
      else if (payload === CLOSED) end.push(null);
      else if (end.readableLength > MAX_UNREAD_BYTES) end.destroy();
      else end.push(Buffer.from(payload.slice(payload.indexOf(" ") + 1), "base64"));
    },
    onReconnect: () => end.destroy(),
  });
  return end.once("close", () => {
    unlisten();
    notify(other, [CLOSED]).catch(() => undefined);
  });
}

/** Rejects if no worker holds the preview, or its app takes no connection. */
export async function connectToPreview(previewId: string): Promise<Duplex> {
  const id = randomBytes(16).toString("hex");
  const end = await openEnd(`from_${id}`, `to_${id}`);
  try {
    await Promise.all([
      once(end, READY, { signal: AbortSignal.timeout(ANSWER_MS) }),
      notify(`preview_${previewId}`, [id]),
    ]);
    return end;
  } catch (error) {
    end.destroy();
    throw error;
  }
}

/** The worker's side. Call the result to stop accepting. */
export function acceptConnections(previewId: string, connect: () => Promise<Duplex>): Promise<() => void> {
  return listen({
    channel: `preview_${previewId}`,
    async onNotify(id) {
      const end = await openEnd(`to_${id}`, `from_${id}`);
      try {
        const app = await connect();
        // Not `pipeline`, which would drop the unsent end of an answer when the app hangs up.
        app.once("close", () => end.end());
        end.once("close", () => app.destroy());
        await notify(`from_${id}`, [READY]);
        end.pipe(app).pipe(end);
      } catch {
        end.destroy();
      }
    },
  });
}
