import { setTimeout as sleep } from "node:timers/promises";
import { createPostgresBackend, type Job, Queue, runMigrations, Worker, withBackend } from "bullmq";
import { LRUCache } from "lru-cache";
import PQueue from "p-queue";
import { untilClosed } from "../db/close-database";
import { outlastOutage } from "../db/outlast-outage";
import { databaseUrl, namedPool } from "../db/pool";
import { logger } from "../logger";

/**
 * Any worker takes leased work from `work`, and short jobs from `short`. Each also has a queue of its own, for jobs that
 * are addressed to it. Only `work` can be in Redis, so pages and schedules never depend on Redis.
 */
export type QueueName = "work" | "short" | `worker-${string}`;

export interface QueueTiming {
  delayMs?: number;
  /** The same job is not queued again within this time. */
  onceInMs?: number;
}

const MOST_RECONNECT_MS = 3_000;
/** How long a worker that is starting waits for a Postgres that has just gone away. */
const CONNECT_MS = 60_000;
/** How long a process that is ending waits for a queue, which may be away. */
export const CLOSE_MS = 2_000;

const inPostgres = withBackend(createPostgresBackend) as unknown as { Queue: typeof Queue; Worker: typeof Worker };

function redisFor(name: QueueName): { url: string; retryStrategy(tries: number): number } | undefined {
  const url = name === "work" && process.env.REDIS_URL;
  return url ? { url, retryStrategy: (tries) => Math.min(200 * tries, MOST_RECONNECT_MS) } : undefined;
}

function logError(err: Error): void {
  logger.warn({ err }, "The queue had an error");
}

async function openInPostgres(name: string): Promise<Queue> {
  // Every queue of this process adds a listener to the one pool.
  const connection = namedPool("queue-pool", { max: 2, options: "-c search_path=bullmq" }).setMaxListeners(0);
  const client = await connection.connect();
  await runMigrations(client).finally(() => client.release());
  const opened = new inPostgres.Queue(name, { connection: connection as never, skipMetasUpdate: true });
  await opened.on("error", logError).waitUntilReady();
  return opened;
}

export async function queue(name: QueueName): Promise<Queue> {
  const redis = redisFor(name);
  if (!redis) {
    const create = (): LRUCache<string, Queue> => new LRUCache({ max: 1_000, fetchMethod: openInPostgres });
    return untilClosed("queues", create).forceFetch(name);
  }
  // A sweep finds the work that could not be queued, so nothing waits or piles up while Redis is away.
  const connection = { ...redis, enableOfflineQueue: false, commandTimeout: 5_000 };
  return untilClosed(
    "redis-queue",
    () => new Queue(name, { connection }).on("error", logError),
    // Redis is sent no QUIT, which would fail while it is away.
    (open) => open.getBackend().close(true),
  );
}

/** Nobody waits for this: a job that was not queued is found by the sweep, or comes again on its schedule. */
export function enqueue(to: QueueName, jobs: readonly ({ name: string; data: object } & QueueTiming)[]): void {
  if (jobs.length === 0) return;
  const bulk = jobs.map(({ name, data, delayMs: delay = 0, onceInMs: ttl }) => {
    const deduplication = ttl ? { id: `${name} ${JSON.stringify(data)} ${delay}`, ttl } : undefined;
    return { name, data, opts: { delay, deduplication, removeOnComplete: true, removeOnFail: true } };
  });
  const opening = queue(to);
  // A command ends right after its last append. This is newer than the queue's connection, and so is closed first.
  const adding = untilClosed(
    `adding-to-${to}`,
    () => new PQueue(),
    (left) => Promise.race([left.onIdle(), sleep(CLOSE_MS, null, { ref: false })]),
  );
  adding
    .add(async () => (await opening).addBulk(bulk))
    .catch((err) => logger.warn({ err }, "A job could not be queued, and will be queued again later"));
}

/** BullMQ never makes a failed first connection again. A worker that ran on one would spin, deaf even to signals. */
async function connectWorker(
  name: QueueName,
  concurrency: number,
  handle: (job: Job) => Promise<void>,
): Promise<Worker> {
  await (await queue(name)).waitUntilReady();
  const redis = redisFor(name);
  const connection = redis
    ? { ...redis, maxRetriesPerRequest: null }
    : { connectionString: databaseUrl(), max: name === "work" ? 2 : 1 };
  const options = { connection, concurrency, runRetryDelay: 1_000, autorun: false };
  const worker = new (redis ? Worker : inPostgres.Worker)(name, handle, options).on("error", logError);
  try {
    await worker.waitUntilReady();
    return worker;
  } catch (error) {
    await worker.close().catch(logError);
    throw error;
  }
}

/** `close` takes no more jobs, and resolves once the queue has heard that the last ones are done. */
export async function consume(
  name: QueueName,
  concurrency: number,
  handle: (job: Job) => Promise<void>,
): Promise<{ close(): Promise<void> }> {
  const worker = await outlastOutage(AbortSignal.timeout(CONNECT_MS), () => connectWorker(name, concurrency, handle));
  worker.on("failed", (job, err) => logger.warn({ err, job: job?.name }, "A job failed"));
  worker.run().catch(logError);
  return { close: () => worker.close().catch(logError) };
}
