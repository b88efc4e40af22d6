import { stripVTControlCharacters } from "node:util";
import { looksLike } from "@/server/core/ecosystems";
import { within } from "@/server/core/ecosystems/paths";
import { isTestPath, sourceOf } from "@/server/core/ecosystems/sources";
import type { ReportedTest } from "@/server/core/gates/reports/report";
import { timeoutOf } from "@/server/core/settings/repo-settings";
import { execIn, type GateRun, nothingToCheck, type OpenGate } from "./open-gate";

interface NamedCommand {
  /** The command itself, unless given. */
  name?: string;
  run: string;
  /** What it must print. */
  output?: string;
}

/** Runs commands in turn, within the gate's one time limit, and names each as a test. */
export async function runAsTests(openGate: OpenGate, commands: NamedCommand[]): Promise<GateRun> {
  const { gate } = openGate.task.command;
  const deadline = Date.now() + timeoutOf(gate);
  const tests: ReportedTest[] = [];
  const plain = (text: string): string =>
    stripVTControlCharacters(text)
      .replace(/[ \t\r]+$/gm, "")
      .trim();
  let log = "";
  for (const { run, name = run, output } of commands) {
    const result = await execIn(openGate, `exec 2>&1; ${run}`, { timeoutMs: Math.max(deadline - Date.now(), 1) });
    log = `${log}$ ${name}\n${result.output}`.slice(-1_000_000);
    if (result.stoppedBy)
      return { exitCode: result.exitCode, output: log, report: null, cannotRun: `${name}: ${result.stoppedBy}` };
    const printed = plain(result.output.slice(-100_000));
    if (result.exitCode !== 0)
      tests.push({ name, status: "failed", detail: `Exit code ${result.exitCode}\n${printed.slice(-4_000)}` });
    else if (output === undefined || printed === plain(output)) tests.push({ name, status: "passed" });
    else tests.push({ name, status: "failed", detail: `Expected:\n${output}\nPrinted:\n${printed.slice(0, 4_000)}` });
  }
  const exitCode = tests.some(({ status }) => status === "failed") ? 1 : 0;
  return { exitCode, output: log, report: { tests, problem: null } };
}

/** A load gate, whose commands load the modules that changed. */
export async function runLoad(openGate: OpenGate): Promise<GateRun> {
  const { commit, command, only = [] } = openGate.task;
  const paths = only.filter((path) => sourceOf(path) && !isTestPath(path) && !looksLike("program", path));
  // Where one command loads many files, it runs once.
  const loads = new Map<string, NamedCommand>();
  for (const [path, text] of await openGate.host.repository.readTexts(commit, paths)) {
    const inner = within(command.folder, path);
    if (!inner || text.startsWith("#!/")) continue;
    const run = sourceOf(path)?.loadCommand({ path: inner, text, manifest: command.manifest });
    if (run) loads.set(run, { name: `loads ${path}`, run });
  }
  if (loads.size === 0) return nothingToCheck("No module that it can load has changed.");
  return runAsTests(openGate, [...loads.values()]);
}
