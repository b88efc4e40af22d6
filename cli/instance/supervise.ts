import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MillwrightError } from "@/server/core/errors";
import { logger } from "@/server/platform/logger";
import { packageRoot } from "@/server/platform/paths";
import { SIGTERM_DRAIN_MS } from "./interruption";

const OVERDUE_MS = 20_000;
const MAX_RESTART_DELAY_MS = 10_000;
/** A process that lasted this long was not in a loop of crashes, and restarts at once. */
const STEADY_MS = 10_000;

export interface Supervised {
  /** Rejects if the first process ends before it says that it is ready. */
  ready: Promise<void>;
  stop(signal: NodeJS.Signals): Promise<void>;
}

export function commandPath(): string {
  return join(packageRoot(), "dist", "millwright.js");
}

/** For the supervised process to call. */
export function reportReady(): void {
  if (process.connected) process.send?.("ready");
}

/** Keeps a `millwright` command running in a process of its own. */
export function supervise(args: [string, ...string[]]): Supervised {
  const [name] = args;
  const stopping = new AbortController();
  let child: ChildProcess;
  let exited: Promise<unknown>;

  function launch(): Promise<unknown> {
    // Detached, so that Ctrl+C reaches only the launcher; the channel between them closes if the launcher is killed.
    child = fork(commandPath(), args, {
      detached: true,
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    exited = new Promise((resolve) => child.on("exit", (code, signal) => resolve(signal ?? code)).on("error", resolve));
    return exited;
  }

  async function restartOnExit(): Promise<void> {
    for (let delay = 0; ; ) {
      const since = Date.now();
      const cause = await exited;
      if (stopping.signal.aborted) return;
      delay = Date.now() - since > STEADY_MS ? 0 : Math.min(delay * 2 + 100, MAX_RESTART_DELAY_MS);
      logger.error({ cause }, `The ${name} process ended; starting another`);
      await sleep(delay, undefined, { signal: stopping.signal }).catch(() => undefined);
      if (!stopping.signal.aborted) launch();
    }
  }

  const ready = new Promise<void>((resolve, reject) => {
    launch().then(() =>
      reject(new MillwrightError("unavailable", `The ${name} process did not start, as said above.`)),
    );
    child.once("message", () => {
      resolve();
      void restartOnExit();
    });
  });

  return {
    ready,
    async stop(signal) {
      stopping.abort();
      child.kill(signal);
      const overdue = setTimeout(
        () => child.kill("SIGKILL"),
        OVERDUE_MS + (signal === "SIGTERM" ? SIGTERM_DRAIN_MS : 0),
      );
      await exited;
      clearTimeout(overdue);
    },
  };
}
