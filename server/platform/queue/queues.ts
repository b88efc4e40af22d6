import {
  type BackendClasses,
  createPostgresBackend,
  type IQueueBackend,
  Queue,
  QueueEvents,
  Worker,
  withBackend,
} from "bullmq";
import { untilClosed } from "../db/close-database";
import { databaseUrl } from "../db/pool";
import { logger } from "../logger";

export type QueueName = "work" | "errands";

type Backend = Pick<BackendClasses<IQueueBackend, unknown>, "Queue" | "QueueEvents" | "Worker"> & {
  connection: unknown;
};

/** Redis where REDIS_URL is set, and otherwise the same Postgres as everything else. */
function backend(): Backend {
  const url = process.env.REDIS_URL;
  const chosen = url
    ? { Queue, QueueEvents, Worker, connection: { url, maxRetriesPerRequest: null } }
    : { ...withBackend(createPostgresBackend), connection: { connectionString: databaseUrl(), migrate: true, max: 4 } };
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
      const { Queue, connection } = backend();
      return logged(new Queue(name, { connection }));
    },
    (open) => open.close(),
  );
}

export function queueEvents(name: QueueName): InstanceType<Backend["QueueEvents"]> {
  return untilClosed(
    `queue-events:${name}`,
    () => {
      const { QueueEvents, connection } = backend();
      return logged(new QueueEvents(name, { connection }));
    },
    (open) => open.close(),
  );
}

export function consume<Data>(
  name: QueueName,
  concurrency: number,
  handle: (job: { name: string; data: Data }) => Promise<unknown>,
): InstanceType<Backend["Worker"]> {
  const { Worker, connection } = backend();
  return logged(new Worker(name, (job) => handle(job as { name: string; data: Data }), { connection, concurrency }));
}
