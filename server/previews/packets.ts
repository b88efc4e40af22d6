import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { untilClosed } from "@/server/platform/db/close-database";
import { namedPool } from "@/server/platform/db/pool";

// A preview's traffic crosses an unlogged table, which is polled only while a preview is open. It takes no NOTIFY,
// because commits that notify wait for one another, and every append to the log notifies.
// The table holds one packet for each sender and recipient. That keeps bytes in order, and holds a fast sender back.

export interface Route {
  sender: string;
  recipient: string;
}

interface Packet extends Route {
  bytes: Buffer;
  /** The sender has closed the connection after these bytes. */
  closed: boolean;
}

interface Recipient {
  /** While this is true, its packets stay in the table. */
  isFull?(): boolean;
  onPacket(packet: Packet): void;
  /** A poll failed, and may have taken packets with it. */
  onLoss?(): void;
}

interface Poller {
  recipients: Map<string, Recipient>;
  isRunning: boolean;
  lastTrafficAt: number;
  bytesSinceVacuum: number;
}

const MAX_PAUSE_MS = 20;
const VACUUM_AFTER_BYTES = 32 * 1024 * 1024;

function poller(): Poller {
  return untilClosed<Poller>(
    "preview-poller",
    () => ({ recipients: new Map(), isRunning: false, lastTrafficAt: 0, bytesSinceVacuum: 0 }),
    ({ recipients }) => recipients.clear(),
  );
}

/** On a pool of its own, so that a download cannot take the connections that appends need. */
function query(sql: string, values?: unknown[]): Promise<pg.QueryResult<Packet>> {
  return namedPool("previews", { max: 2, connectionTimeoutMillis: 30_000 }).query(sql, values);
}

/** The pause between two polls is a tenth of the time for which nothing has happened. */
function pause(quietSince: number): Promise<void> {
  return sleep(Math.min((performance.now() - quietSince) / 10, MAX_PAUSE_MS));
}

/** Waits until the route's last packet has been taken. Once `signal` has aborted, the bytes are dropped. */
export async function sendPacket({ sender, recipient }: Route, bytes: Buffer, signal?: AbortSignal): Promise<void> {
  const since = performance.now();
  const unread = `SELECT FROM "PreviewPacket" WHERE sender = $1 AND recipient = $2`;
  while ((await query(unread, [sender, recipient])).rowCount && !signal?.aborted) await pause(since);
  if (signal?.aborted) return;
  await query(`INSERT INTO "PreviewPacket" (sender, recipient, bytes) VALUES ($1, $2, $3)`, [sender, recipient, bytes]);
  poller().lastTrafficAt = performance.now();
}

/** Never waits: if a packet is still unread, it becomes the last one. */
export async function sendClose({ sender, recipient }: Route): Promise<void> {
  await query(
    `INSERT INTO "PreviewPacket" (sender, recipient, bytes, closed) VALUES ($1, $2, '', true)
     ON CONFLICT (recipient, sender) DO UPDATE SET closed = true`,
    [sender, recipient],
  );
}

/** Call the result to stop receiving. */
export function receivePackets(address: string, recipient: Recipient): () => void {
  const state = poller();
  state.recipients.set(address, recipient);
  if (!state.isRunning) void poll(state);
  return () => void state.recipients.delete(address);
}

/** One loop takes the packets of all of this process's recipients. */
async function poll(state: Poller): Promise<void> {
  const { recipients } = state;
  state.isRunning = true;
  while (recipients.size > 0) {
    const addresses = [...recipients].filter(([, each]) => !each.isFull?.()).map(([address]) => address);
    try {
      const { rows } = await query(`DELETE FROM "PreviewPacket" WHERE recipient = ANY($1) RETURNING *`, [addresses]);
      for (const packet of rows) {
        recipients.get(packet.recipient)?.onPacket(packet);
        state.lastTrafficAt = performance.now();
        state.bytesSinceVacuum += packet.bytes.length;
      }
    } catch {
      for (const address of addresses) recipients.get(address)?.onLoss?.();
    }
    // Autovacuum comes once a minute at best, and until then a download would take its whole size on the disk.
    if (state.bytesSinceVacuum > VACUUM_AFTER_BYTES) {
      state.bytesSinceVacuum = 0;
      await query(`VACUUM (SKIP_LOCKED, TRUNCATE false) "PreviewPacket"`).catch(() => undefined);
    }
    await pause(state.lastTrafficAt);
  }
  state.isRunning = false;
}
