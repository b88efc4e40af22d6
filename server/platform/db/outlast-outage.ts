import { setTimeout as sleep } from "node:timers/promises";

const RETRY_MS = 250;
/** The network's codes, then Postgres's: connection, resources, shutdown or recovery, I/O, and a stalled transaction. */
const OUTAGE_CODE = /^(ECONN\w+|EPIPE|ETIMEDOUT|E(HOST|NET)UNREACH|EAI_AGAIN|(08|53|57P|58)\w+|25P03)$/;
/** The driver's own errors have no code. */
const OUTAGE_MESSAGE = /^Connection terminated|not queryable|^timeout exceeded when trying to connect/;

function isOutage(error: unknown): boolean {
  const { code = "", message = "" } = error as NodeJS.ErrnoException;
  return OUTAGE_CODE.test(code) || OUTAGE_MESSAGE.test(message);
}

/**
 * Tries `task` again for as long as the database is down or full, until `signal` aborts. A commit's answer can be lost
 * too, so `task` must be safe to repeat.
 */
export async function outlastOutage<T>(signal: AbortSignal, task: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await task();
    } catch (error) {
      if (!isOutage(error) || !(await sleep(RETRY_MS, true, { signal }).catch(() => false))) throw error;
    }
  }
}
