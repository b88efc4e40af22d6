import { randomBytes } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { describeCause } from "@/server/core/check/cause";
import { findCause } from "@/server/core/check/find-cause";
import { parseShell, type SimpleCommand } from "@/server/core/shell/parse-shell";
import { programOf, valuesOf } from "@/server/core/shell/words";
import type { ExecResult, Workspace } from "@/workers/sandbox/workspace/workspace";
import { keepEnd, noteOnReplacements } from "./cut-output";
import { argumentOf, defineTool, leftOutNote, type ToolResult } from "./tool";

const DEFAULT_SECONDS = 300;
const MAX_SECONDS = 1_800;
const MAKES_FILES = ["cp", "mv", "tee", "touch"];

const toldOfSetup = new WeakSet<Workspace>();

export async function report(workspace: Workspace, { output, exitCode, stoppedBy }: ExecResult): Promise<ToolResult> {
  const plain = stripVTControlCharacters(output).trimEnd();
  const kept = keepEnd(plain);
  const parts = [kept || "[No output.]", ...noteOnReplacements(kept)];
  if (kept.length < plain.length) {
    const file = `/tmp/output-${randomBytes(4).toString("hex")}.log`;
    await workspace.exec({ command: `cat > ${file}`, stdin: plain, timeoutMs: 30_000 });
    parts.push(`[Only the end is shown. The output, up to its last 1 MB, is in ${file}.]`);
  }
  const isError = exitCode !== 0 || stoppedBy !== null;
  if (isError) parts.push(`[${stoppedBy ?? `Exit code ${exitCode}.`}]`);
  return { output: parts.join("\n"), isError, mayHaveWritten: true };
}

/** The arguments of a program that makes files. It need not be the first word, as in `git mv`. */
function fileArguments({ words }: SimpleCommand): string[] {
  const at = words.findIndex((word) => MAKES_FILES.includes(programOf(word)));
  return at === -1 ? [] : valuesOf(words.slice(at + 1));
}

/** The paths that a command names as targets. Other ignored files that it makes are mostly a build's, and not meant. */
export function targetsOf(command: string): string[] {
  const whole = parseShell(command);
  // A stray quote in a here-document can hide the commands after it, so lines that may write are then read alone too.
  const mayWrite = (line: string): boolean => [">", ...MAKES_FILES].some((sign) => line.includes(sign));
  const lines = whole.isPlain ? [] : command.split("\n").filter(mayWrite);
  const parsed = [whole, ...lines.map((line) => parseShell(line))];
  return parsed.flatMap(({ commands, outputFiles }) => [...outputFiles, ...commands.flatMap(fileArguments)]);
}

export const bashTool = defineTool({
  name: "bash",
  description:
    "Run a command in the workspace's root, in a sandbox with no network. " +
    "Each call is a new shell; start a server with & and redirect its output. Long output is cut to its end.",
  schema: z.object({
    command: argumentOf(100_000),
    timeoutSeconds: z.number().positive().nullish().describe(`Default ${DEFAULT_SECONDS}, at most ${MAX_SECONDS}`),
  }),
  async run({ command, timeoutSeconds }, context) {
    const workspace = await context.workspace();
    const timeoutMs = Math.ceil(Math.min(timeoutSeconds ?? DEFAULT_SECONDS, MAX_SECONDS) * 1_000);
    const result = await report(workspace, await workspace.exec({ command, timeoutMs, signal: context.signal }));
    context.signal.throwIfAborted();
    const targets = targetsOf(command);
    for (const [path, reason] of targets.length > 0 ? await workspace.leftOut(targets) : [])
      result.output += `\n[${leftOutNote(path, reason)}]`;
    const { setupFailure } = workspace;
    if (!result.isError || !setupFailure || toldOfSetup.has(workspace)) return result;
    toldOfSetup.add(workspace);
    const note = `[The project's ${setupFailure.step} step had failed in this workspace:]`;
    const cause = findCause(setupFailure.output);
    const why = cause && setupFailure.output.length > 2_000 ? `${describeCause(cause)}\n\nIts output ends:\n` : "";
    return { ...result, output: `${result.output}\n\n${note}\n${why}${setupFailure.output.slice(-2_000)}` };
  },
});

export const installDependenciesTool = defineTool({
  name: "install_dependencies",
  description:
    "Install the dependencies that the manifests now name, and update the lockfiles. " +
    "Call it after you edit a manifest yourself, since your commands cannot reach a package registry.",
  schema: z.object({}),
  async run(_input, context) {
    const workspace = await context.workspace();
    return report(workspace, await workspace.installDependencies());
  },
});
