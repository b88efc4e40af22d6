import { finished } from "node:stream/promises";
import type { Sandbox } from "@/workers/sandbox/sandbox";
import type { Terminal } from "./workspace";

/** `script` makes a terminal inside the sandbox, so the person's own is never handed to it. */
export async function openShell(sandbox: Sandbox, env: Record<string, string>, terminal: Terminal): Promise<number> {
  const { input, output, columns, rows } = terminal;
  const command = `exec script -qefc 'stty cols ${Math.trunc(columns)} rows ${Math.trunc(rows)}; exec bash --norc -i' /dev/null`;
  const channel = sandbox.spawn({ command, env: { ...env, TERM: "xterm-256color", PS1: "sandbox:\\w\\$ " } }, "joined");
  input.pipe(channel).pipe(output, { end: false });
  await finished(channel, { writable: false }).finally(() => input.unpipe(channel));
  return Number.parseInt(channel.result ?? "1", 10);
}
