import { listen } from "../db/listen";
import { pool } from "../db/pool";

export const LOG_CHANNEL = "millwright_log";
/** Carries the id of work or of an awaited job that is no longer wanted, so that its worker stops. */
export const CANCEL_CHANNEL = "millwright_cancel";
const LIVE_CHANNEL = "millwright_live";
/** NOTIFY takes 8,000 bytes, and JSON can make six of one character. */
export const MAX_LIVE_CHARACTERS = 1_200;

/** Output as it happens: an agent's text, or a gate's. It is never stored. */
export interface LiveText {
  work: string;
  gate: string | null;
  text: string;
}

/** Calls `onChange` when a stream (with null, any stream) may have grown. */
export function watchStream(stream: string | null, onChange: () => void): Promise<() => void> {
  return listen({
    channel: LOG_CHANNEL,
    onNotify: (changed) => (stream === null || changed === stream) && onChange(),
    onReconnect: onChange,
  });
}

export function watchLive(runId: string, onText: (live: LiveText) => void): Promise<() => void> {
  return listen({
    channel: LIVE_CHANNEL,
    onNotify: (payload) => payload.startsWith(`${runId} `) && onText(JSON.parse(payload.slice(runId.length))),
  });
}

export async function sendLive(runId: string, texts: LiveText[]): Promise<void> {
  // The index keeps Postgres from folding equal payloads into one.
  const payloads = texts.map((live, index) => `${runId} ${JSON.stringify({ ...live, index })}`);
  await pool().query("SELECT pg_notify($1, payload) FROM unnest($2::text[]) payload", [LIVE_CHANNEL, payloads]);
}

/** Has whichever worker is doing `id` stop. */
export async function cancelJob(id: string): Promise<void> {
  await pool().query("SELECT pg_notify($1, $2)", [CANCEL_CHANNEL, id]);
}
