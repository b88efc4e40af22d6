import { setTimeout as sleep } from "node:timers/promises";
import { type BackendClasses, createPostgresBackend, type IQueueBackend, Queue, Worker, withBackend } from "bullmq";
import PQueue from "p-queue";
import { untilClosed } from "../db/close-database";
import { databaseUrl } from "../db/pool";
import { logger } from "../logger";

type QueueName = "work";

type Backend = Pick<BackendClasses<IQueueBackend, unknown>, "Queue" | "Worker"> & {
  connection: unknown;
};

const MOST_RECONNECT_MS = 3_000;
/** A sweep finds what could not be queued, so nothing waits or piles up while Redis is away. */
const IMPATIENT = { enableOfflineQueue: false, commandTimeout: 5_000 };
/** For telling the queue that the last jobs are done. If it never hears, it repeats them, which is harmless. */
const FAREWELL_MS = 2_000;

/** Redis where REDIS_URL is set, and otherwise the same Postgres as everything else. */
function backend(redisOptions: object): Backend {
  const retryStrategy = (tries: number): number => Math.min(200 * tries, MOST_RECONNECT_MS);
  const url = process.env.REDIS_URL;
  const chosen = url
    ? { Queue, Worker, connection: { url, retryStrategy, ...redisOptions } }
    : { ...withBackend(createPostgresBackend), connection: { connectionString: databaseUrl(), migrate: true, max: 2 } };
  return chosen as Backend;
}

function logged<Emitter extends { on(name: "error", listener: (err: Error) => void): unknown }>(
  emitter: Emitter,
): Emitter {
  emitter.on("error", (err) => logger.warn({ err }, "The queue had an error"));
  return emitter;
}

export function queue(name: QueueName): InstanceType<Backend["Queue"]> {
  return untilClosed(
    `queue:${name}`,
    () => {
      const { Queue, connection } = backend(IMPATIENT);
      return logged(new Queue(name, { connection }));
    },
    // Redis is sent no QUIT, which would fail while it is away.
    (open) => (process.env.REDIS_URL ? open.getBackend().close(true) : open.close()),
  );
}

export function consume<Data>(
  name: QueueName,
  concurrency: number,
  handle: (job: { data: Data }) => Promise<unknown>,
): { close(): Promise<void> } {
  const { Worker, connection } = backend({ maxRetriesPerRequest: null });
  const handling = new PQueue();
  const processor = (job: unknown): Promise<unknown> => handling.add(() => handle(job as { data: Data }));
  const worker = logged(new Worker(name, processor, { connection, concurrency }));
  return {
    async close() {
      // BullMQ would wait for as long as its server is away.
      await Promise.race([worker.close(), handling.onIdle().then(() => sleep(FAREWELL_MS, null, { ref: false }))]);
      await handling.onIdle();
    },
  };
}
