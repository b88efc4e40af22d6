import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { PreviewApp } from "@/server/core/settings/preview";
import { quote } from "@/server/core/text/quote";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";

const START_SECONDS = 120;
const STOP_MS = 3_000;
const KEPT_OUTPUT = 3_000;

/** The project's app, as the browser tool starts it in a workspace. */
export class RunningApp {
  private program: Duplex | undefined;
  private output = "";

  constructor(
    private readonly workspace: Workspace,
    private readonly app: PreviewApp,
  ) {}

  /** Starts it afresh, so that it serves the files as they are now. Returns what went wrong, or null. */
  async restart(signal: AbortSignal): Promise<string | null> {
    const { run, port } = this.app;
    const wasRunning = this.program?.destroyed === false;
    this.program?.destroy();
    this.program = undefined;
    if (!(await this.until(false, wasRunning ? STOP_MS : 0, signal)))
      return `Something else listens on port ${port}. Use open to see it, or stop it first.`;
    // A command that ends well may have left a daemon, which can be stopped only while this one lasts.
    const command = `bash -c ${quote(run)} 2>&1 </dev/null && exec sleep infinity`;
    const env = { PREVIEW_PORT: String(port), PREVIEW_URL: `http://localhost:${port}` };
    this.output = "";
    this.program = this.workspace.spawn({ command, env }).setEncoding("utf8");
    this.program.on("data", (chunk: string) => {
      this.output = (this.output + chunk).slice(-KEPT_OUTPUT);
    });
    if (await this.until(true, START_SECONDS * 1_000, signal)) return null;
    return this.describe(`The app did not listen on port ${port} within ${START_SECONDS} seconds.`);
  }

  /** That the app has stopped, or else `otherwise`, with the end of its output. Null if it was never started. */
  describe(otherwise: string): string | null {
    if (!this.program) return null;
    const output = stripVTControlCharacters(this.output).trim();
    const state = this.program.destroyed ? "The app has stopped." : otherwise;
    return `${state} ${output ? `Its output ends:\n${output}` : "It printed nothing."}`;
  }

  private async until(listens: boolean, ms: number, signal: AbortSignal): Promise<boolean> {
    for (const deadline = Date.now() + ms; ; await sleep(50)) {
      signal.throwIfAborted();
      const connection = await this.workspace.connect(this.app.port).catch(() => undefined);
      connection?.destroy();
      if (Boolean(connection) === listens) return true;
      if (Date.now() >= deadline || this.program?.destroyed) return false;
    }
  }
}
