import { once } from "node:events";
import { constants } from "node:os";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** npm passes on the Ctrl+C that the terminal has already sent us, so one key press can arrive twice. */
const ECHO_MS = 1000;

/** A service manager's SIGTERM can wait for the replies that a worker is paying for. A person's Ctrl+C cannot. */
export const SIGTERM_DRAIN_MS = 5 * 60_000;

export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(readonly signal: NodeJS.Signals) {
    super("Stopped.");
    this.exitCode = 128 + constants.signals[signal];
  }
}

/**
 * Runs a task that stops in its own time: a signal, or the death of the launcher that started this process, resolves
 * `interrupted` and aborts `signal`, instead of ending the process. A second Ctrl+C does end it.
 */
export async function withInterruption<T>(
  task: (interrupted: Promise<Interrupted>, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  let firstAt: number | undefined;
  const stop = new AbortController();
  const interrupted = once(stop.signal, "abort").then(() => stop.signal.reason);
  function onSignal(signal: NodeJS.Signals = "SIGHUP"): void {
    const reason = new Interrupted(signal);
    firstAt ??= Date.now();
    if (signal === "SIGINT" && Date.now() - firstAt > ECHO_MS) process.exit(reason.exitCode);
    stop.abort(reason);
  }
  const events = [...SIGNALS, "disconnect"];
  for (const event of events) process.on(event, onSignal);
  try {
    return await task(interrupted, stop.signal);
  } finally {
    for (const event of events) process.off(event, onSignal);
  }
}
