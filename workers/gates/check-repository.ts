import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { type BaseProblem, type Cause, causesOf } from "@/server/core/check/cause";
import { type CheckedGate, type CheckReport, emptyReport, toSeconds } from "@/server/core/check/check-report";
import { findCause } from "@/server/core/check/find-cause";
import { stillUngated, type UngatedCheck } from "@/server/core/ci/ungated-check";
import { MillwrightError } from "@/server/core/errors";
import { type GateCommand, isTestGate } from "@/server/core/gates/commands/find-runners";
import { countErrors } from "@/server/core/gates/judging/known-errors";
import { wholeUnitOf } from "@/server/core/gates/reports/report";
import { judgeKeptGates } from "@/server/core/run/plan/judge-kept-gates";
import type { Survey } from "@/server/core/run/plan/state";
import { mapText } from "@/server/core/secrets/map-text";
import { redactText } from "@/server/core/secrets/redact-text";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Repository } from "@/workers/git/repository";
import { describeToolchains } from "@/workers/sandbox/describe-toolchains";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { type BaseCheck, checkBase } from "./check-base";
import { checkPrinter } from "./check-printer";
import { countTestFiles } from "./count-test-files";
import { describeSettings } from "./describe-check";
import type { GateHost, GateResult } from "./gate-host";
import { readSettings } from "./read-settings";
import { readCommands } from "./run-gate";

/** What a project's admin adds to its sandboxes. */
export type SandboxAccess = Pick<WorkspaceOptions, "allowedHosts" | "registries" | "secrets" | "references">;

type HeadSettings = Pick<Survey, "settings" | "proposed" | "kept"> & { ungated?: UngatedCheck[] };
type Head = HeadSettings & { branch: string; commit: string };

export interface CheckOptions extends Partial<Pick<GateHost, "inSlot" | "passes">> {
  repository: Repository;
  signal: AbortSignal;
  /** Gets the output as it comes. Neither that nor a report holds `secrets`. */
  write(text: string): void;
  /** Gets the report so far, each time a step begins or ends. */
  onProgress?(report: CheckReport): void;
  secrets: string[];
  sandbox?: SandboxAccess;
  /** For a project, whose runs may have kept settings. */
  head?: Promise<Head>;
}

const NO_GATES =
  "No gates are declared, and none could be proposed from the repository's files. Add `gates` to millwright.yml, and commit it.";
const NOTHING_CHECKED = "No gate had anything to check. Add one to millwright.yml.";
const NO_PASSES: GateHost["passes"] = { get: async () => null, put: async () => {} };

/** The head of the default branch, with its settings. */
export async function readHead(
  repository: Repository,
  read: (at: { repository: Repository; commit: string }) => Promise<HeadSettings> = readSettings,
): Promise<Head> {
  const { branch, commit } = await repository.fetch();
  if (commit === null)
    throw new MillwrightError("invalid", "The repository has no commit to check. Commit its files first.");
  return { branch, commit, ...(await read({ repository, commit })) };
}

export function withoutSecrets<T>(value: T, secrets: string[]): T {
  return mapText(value, (text, isOwn) => (isOwn() ? text : redactText(text, secrets)));
}

function waitingGate(command: GateCommand): CheckedGate {
  const unknown = { tests: null, namedTests: 0, redTests: [], errors: null, cause: null, cached: false, seconds: 0 };
  return { name: command.gate.name, status: "waiting", summary: "", isTest: isTestGate(command), ...unknown };
}

/** What the check as a whole made of a gate that failed. */
function judgeGate(result: GateResult, found: BaseCheck, settings: RepoSettings): Partial<CheckedGate> {
  const { gate: name, log } = result;
  const dropped = found.dropped.find(({ gate }) => gate === name);
  if (dropped) return { status: "dropped", summary: dropped.reason, cause: findCause(log, settings, { gate: name }) };
  const red = found.redChecks?.find(({ gate }) => gate === name);
  if (red) {
    const cause = findCause(log, settings, { gate: name });
    return { status: "red", errors: countErrors(red.errors), cause: cause?.mend ? cause : null };
  }
  const problems: BaseProblem[] = found.problems;
  if (problems.some(({ gate, kind, cause }) => gate === name && kind === "cannot-run" && cause?.mend))
    return { summary: "It could not run." };
  return {};
}

function ownSlots(): GateHost["inSlot"] {
  const concurrency = Math.max(1, Number(process.env.MILLWRIGHT_GATE_SLOTS) || availableParallelism());
  const slots = new PQueue({ concurrency });
  return (task) => slots.add(task);
}

/** Set-up and every gate on the head of the default branch, as a run would do them before planning. */
export async function checkRepository(options: CheckOptions): Promise<CheckReport> {
  const { repository, signal, secrets, inSlot = ownSlots(), passes = NO_PASSES } = options;
  const startedAt = performance.now();
  const elapsed = (): number => toSeconds(performance.now() - startedAt);
  const print = checkPrinter(options.write, secrets);
  const { branch, commit, settings, proposed, kept, ungated } = await (options.head ?? readHead(repository));
  const report: CheckReport = {
    ...emptyReport(),
    branch,
    commit,
    settings,
    proposed,
    ungated: stillUngated(ungated, settings.gates),
  };
  const shown = (): CheckReport => withoutSecrets({ ...report, seconds: elapsed() }, secrets);
  function update(news: Partial<CheckReport>): void {
    Object.assign(report, news);
    options.onProgress?.(shown());
  }
  function updateGate(name: string, news: Partial<CheckedGate>): void {
    update({ gates: report.gates.map((gate) => (gate.name === name ? { ...gate, ...news } : gate)) });
  }
  function warn(message: string): void {
    if (report.warnings.includes(message)) return;
    report.warnings.push(message);
    print.line(`Warning: ${message}`);
  }

  print.line(`Checking ${branch} at ${commit.slice(0, 10)}; uncommitted changes are not part of it.`);
  for (const line of describeSettings(settings, proposed)) print.line(line);
  if (settings.gates.length === 0) {
    report.problems.push({ gate: null, kind: "no-tests", message: NO_GATES });
    return shown();
  }

  const results: GateResult[] = [];
  const workspaceOptions: Omit<WorkspaceOptions, "commit" | "settings"> = {
    ...options.sandbox,
    repository,
    sharedCommit: commit,
    access: "write",
    signal,
    onSetupOutput: (text) => print.output(null, text),
    onToolchains: (isInstalled) => report.setup === "waiting" && update({ setup: isInstalled ? "running" : "skipped" }),
    onRefusedHost: (name) => report.refusedHosts.includes(name) || report.refusedHosts.push(name),
  };
  const host: GateHost = {
    repository,
    settings,
    signal,
    inSlot,
    passes,
    onOutput: print.output,
    onStart: (gate) => updateGate(gate, { status: "running" }),
    async open(commit, settings) {
      const workspace = await openWorkspace({ ...workspaceOptions, commit, settings });
      workspace.warnings.forEach(warn);
      if (report.setup !== "failed" && report.setup !== "skipped")
        update({ setup: workspace.setupFailure ? "failed" : "passed" });
      return workspace;
    },
    async record(result) {
      const { gate, status, summary, counts: tests, failedTests: redTests, cached, durationMs } = result;
      results.push(result);
      print.end(gate);
      if (report.setup !== "passed" && status === "error")
        return updateGate(gate, { status, summary: "It did not run." });
      report.secondsToFirstResult ??= elapsed();
      const namedTests = result.tests?.filter(({ name }) => wholeUnitOf(name) === null).length ?? 0;
      updateGate(gate, { status, summary, tests, namedTests, redTests, cached, seconds: toSeconds(durationMs) });
    },
  };
  const toolchains = await describeToolchains({ ...workspaceOptions, commit, settings });
  update({ toolchains, setup: "waiting", gates: (await readCommands(host, commit)).map(waitingGate) });

  const onRedTests = (gate: string, cause: Cause | null): void => updateGate(gate, { cause });
  const found = judgeKeptGates(await checkBase({ host, commit, proposed, onRedTests }), { kept });
  for (const result of results) updateGate(result.gate, judgeGate(result, found, settings));
  const problems: BaseProblem[] = found.problems;
  const unoffered = report.refusedHosts.filter(
    (host) => !causesOf(problems).some(({ mend }) => mend?.kind === "allow-host" && mend.host === host),
  );
  if (unoffered.length > 0) {
    warn(
      `The sandbox refused to reach ${unoffered.join(", ")}. Set-up may reach only package registries, and hosts that an admin allows for the project.`,
    );
  }
  if (report.setup === "passed") report.testFiles = await countTestFiles(host, commit, results);
  const isRed = Object.keys(found.alreadyRed).length > 0 || (!proposed && found.redChecks !== undefined);
  const isClean = problems.length === 0 && !isRed;
  report.passed = isClean && report.gates.some(({ status }) => status === "passed");
  report.problems = isClean && !report.passed ? [{ gate: null, kind: "no-tests", message: NOTHING_CHECKED }] : problems;
  return shown();
}
