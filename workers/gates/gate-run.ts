import type { GateCommand } from "@/server/core/gates/commands/find-runners";
import type { GateOutcome } from "@/server/core/gates/judging/judge-run";
import type { Coverage } from "@/server/core/gates/reports/read-coverage";
import { type Gate, timeoutOf } from "@/server/core/settings/repo-settings";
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
}

/** What running a task showed. It is JSON, so that a pass can be kept. */
export interface GateRun extends GateOutcome {
  setupFailed?: true;
  coverage?: Coverage;
  screenshots?: { name: string; base64: string }[];
}

/** A task, with the workspace that was opened for it. */
export interface OpenGate {
  host: GateHost;
  workspace: Workspace;
  task: GateTask;
}

/** Writes files for a gate, by path, so that they are not taken for the gate's own doing. */
export type WriteFiles = (files: Record<string, string>) => Promise<void>;

/** Runs a command with the gate's folder and time limit. */
export function execIn(
  { host, workspace, task }: OpenGate,
  options: Partial<ExecOptions> & { command: string },
): Promise<ExecResult> {
  const { gate, folder } = task.command;
  return workspace.exec({
    cwd: folder || undefined,
    timeoutMs: timeoutOf(gate),
    signal: host.signal,
    onOutput: (text) => host.onOutput(gate.name, text),
    ...options,
  });
}

export function whyItCannotRun({ exitCode, stoppedBy }: ExecResult, { run }: Gate): string | undefined {
  if (stoppedBy) return stoppedBy;
  if (exitCode === 127)
    return `A command was not found (exit code 127). Have \`setup\` install it, or correct \`${run}\`.`;
  if (exitCode === 126)
    return `A command is not executable (exit code 126). Commit it as executable, or correct \`${run}\`.`;
  return undefined;
}

export function nothingToCheck(reason: string): GateRun {
  return { exitCode: 0, output: "", report: null, nothingToCheck: reason };
}
