import { ensureWorker, type WorkerNeed } from "./ensure-worker";
import { withInterruption } from "./interruption";
import { openDatabase, withDatabase } from "./open-database";

/**
 * Runs a task with a migrated database and, if asked, a worker: the running instance's, or ones that start now and
 * stop afterwards. On Ctrl+C it stops them and throws `Interrupted`, without waiting for the task.
 */
export function withInstance<T>({ worker }: { worker: WorkerNeed }, task: () => Promise<T>): Promise<T> {
  return withInterruption((interrupted) =>
    withDatabase(openDatabase(), async () => {
      const working = worker ? await ensureWorker(worker) : undefined;
      try {
        const stopped = interrupted.then((reason) => Promise.reject(reason));
        // A signal that came during the start must keep the task from beginning.
        await Promise.race([stopped, new Promise(setImmediate)]);
        return await Promise.race([stopped, task()]);
      } finally {
        await working?.stop();
      }
    }),
  );
}
