import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Duplex } from "node:stream";
import { PREVIEW_MS } from "@/server/core/settings/preview";
import { type Route, receivePackets, sendClose, sendPacket } from "./packets";

// Connections from the web app to a worker's sandbox go through Postgres, the one thing that both are sure to reach.
// The web app sends an empty packet to the preview's id, and the worker answers with one once it has reached the app.

const BUFFER_BYTES = 512 * 1024;
const ANSWER_MS = 10_000;
const EMPTY = Buffer.alloc(0);

/** One end of a connection. Besides a stream's events, it emits `packet` whenever the other end is heard. */
function openEnd(outgoing: Route): Duplex {
  const closing = new AbortController();
  const end = new Duplex({
    highWaterMark: BUFFER_BYTES,
    // An end whose peer has crashed hears no more, so none may outlive the longest preview.
    signal: AbortSignal.timeout(PREVIEW_MS),
    read: () => undefined,
    writev(chunks, done) {
      sendPacket(outgoing, Buffer.concat(chunks.map(({ chunk }) => chunk)), closing.signal).then(() => done(), done);
    },
  });
  // There is no half-closing: when either side ends, so does the connection.
  for (const event of ["error", "end", "finish"]) end.on(event, () => end.destroy());
  const stopReceiving = receivePackets(outgoing.sender, {
    isFull: () => end.readableLength >= end.readableHighWaterMark,
    onPacket({ bytes, closed }) {
      // A peer that has closed takes no more packets, so a write would wait for ever.
      if (closed) closing.abort();
      end.emit("packet");
      end.push(bytes);
      if (closed) end.push(null);
    },
    onLoss: () => end.destroy(),
  });
  return end.once("close", () => {
    if (!closing.signal.aborted) sendClose(outgoing).catch(() => undefined);
    closing.abort();
    stopReceiving();
  });
}

/** Rejects if no worker holds the preview. If its app takes no connection, the stream ends at once. */
export async function connectToPreview(previewId: string): Promise<Duplex> {
  const id = randomUUID();
  const end = openEnd({ sender: id, recipient: `${id}:app` });
  try {
    await Promise.all([
      once(end, "packet", { signal: AbortSignal.timeout(ANSWER_MS) }),
      sendPacket({ sender: id, recipient: previewId }, EMPTY),
    ]);
    return end;
  } catch (error) {
    end.destroy();
    throw error;
  }
}

/** The worker's side. Call the result to stop accepting. */
export function acceptConnections(previewId: string, connect: () => Promise<Duplex>): () => void {
  return receivePackets(previewId, {
    async onPacket({ sender: id }) {
      const end = openEnd({ sender: `${id}:app`, recipient: id });
      try {
        const app = await connect();
        if (end.destroyed) return void app.destroy();
        // Not `pipeline`, which would drop the unsent end of an answer when the app hangs up.
        app.once("close", () => end.end());
        end.once("close", () => app.destroy());
        end.write(EMPTY);
        end.pipe(app).pipe(end);
      } catch {
        end.destroy();
      }
    },
  });
}
