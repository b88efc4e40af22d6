import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { MillwrightError } from "@/server/core/errors";
import { cleanSecret } from "@/server/core/storage/purge";
import { withClient } from "../runs/client";
import { plain } from "../runs/terminal";

/** Asks for one line, and shows nothing of it. */
async function prompt(): Promise<string> {
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  process.stderr.write("The secret to purge (not shown; pipe in one of several lines): ");
  const lines: string[] = [];
  // A paste arrives at once, so its later lines are counted before this goes on.
  await new Promise((resolve) =>
    terminal.on("line", (line) => resolve(lines.push(line))).on("close", () => resolve(0)),
  );
  const pasted = [...lines, terminal.line].join("\n");
  terminal.close();
  process.stderr.write("\n");
  if (lines.length === 0) throw new MillwrightError("invalid", "Nothing was purged.");
  return pasted;
}

export async function purge(_options: object, { args }: Command): Promise<void> {
  if (args.length > 0) {
    throw new MillwrightError(
      "invalid",
      "Arguments show in the shell's history and the list of processes. " +
        "Run `millwright purge` alone to be asked, or `millwright purge < FILE`.",
    );
  }
  const secret = cleanSecret(await (process.stdin.isTTY ? prompt() : text(process.stdin)));
  const { done, left } = await withClient({ worker: "answers" }, ({ storage }) => storage.purge.mutate({ secret }));
  console.log(plain([done, ...left].join("\n")));
}
