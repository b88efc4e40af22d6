import type { GateCommand } from "@/server/core/gates/commands/find-runners";
import type { GateOutcome } from "@/server/core/gates/judging/judge-run";
import type { Coverage } from "@/server/core/gates/reports/read-coverage";
import { timeoutOf } from "@/server/core/settings/repo-settings";
import type { ExecOptions, ExecResult, Workspace } from "@/workers/sandbox/workspace/workspace";
import type { GateHost } from "./gate-host";

/** One gate on one commit, perhaps narrowed to some files. */
export interface GateTask {
  command: GateCommand;
  commit: string;
  /** The test files to run or, for a load gate, the files that changed. */
  only?: string[];
  /** Written over the checkout first. */
  overlay?: Record<string, string>;
  /** For a gate that runs no tests: every step runs, and its errors are read. */
  listsErrors?: boolean;
}

/** What running a task showed. It is JSON, so that a pass can be kept. */
export interface GateRun extends GateOutcome {
  failedStep?: "setup" | "prepare";
  coverage?: Coverage;
  screenshots?: { name: string; base64: string }[];
}

/** A task, with the workspace that was opened for it. */
export interface OpenGate {
  host: GateHost;
  workspace: Workspace;
  task: GateTask;
  /** What `writeFiles` has written, by path. */
  written: Map<string, string>;
}

/** Writes files for a gate, by path, so that they are not taken for the gate's own doing. */
export async function writeFiles({ workspace, written }: OpenGate, files: Record<string, string>): Promise<void> {
  const entries = Object.entries(files);
  for (const [path, text] of entries) written.set(path, text);
  await Promise.all(entries.map(([path, text]) => workspace.writeFile(path, text)));
}

/** Runs a command with the gate's folder and time limit. */
export function execIn(openGate: OpenGate, command: string, options?: Partial<ExecOptions>): Promise<ExecResult> {
  const { host, workspace, task } = openGate;
  const { gate, folder } = task.command;
  return workspace.exec({
    command,
    cwd: folder || undefined,
    timeoutMs: timeoutOf(gate),
    signal: host.signal,
    onOutput: (text) => host.onOutput(gate.name, text),
    ...options,
  });
}

export function nothingToCheck(reason: string): GateRun {
  return { exitCode: 0, output: "", report: null, nothingToCheck: reason };
}
