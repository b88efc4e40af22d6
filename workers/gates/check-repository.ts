import { availableParallelism } from "node:os";
import PQueue from "p-queue";
import { type CheckedGate, type CheckReport, emptyReport, toSeconds } from "@/server/core/check/check-report";
import { MillwrightError } from "@/server/core/errors";
import { isTestGate } from "@/server/core/gates/commands/find-runners";
import { countErrors } from "@/server/core/gates/judging/known-errors";
import { mapText } from "@/server/core/secrets/map-text";
import { redactText } from "@/server/core/secrets/redact-text";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import type { Repository } from "@/workers/git/repository";
import { describeToolchains } from "@/workers/sandbox/describe-toolchains";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";
import { type BaseCheck, checkBase } from "./check-base";
import { checkPrinter } from "./check-printer";
import { describeSettings } from "./describe-check";
import type { GateHost, GateResult } from "./gate-host";
import { readSettings } from "./read-settings";
import { readCommands } from "./run-gate";

/** What a project's admin adds to its sandboxes. */
export type SandboxAccess = Pick<WorkspaceOptions, "allowedHosts" | "registries" | "secrets" | "references">;

/** The head of the default branch, with its settings. */
export async function readHead(
  repository: Repository,
): Promise<{ branch: string; commit: string; settings: RepoSettings; proposed: boolean }> {
  const { branch, commit } = await repository.fetch();
  if (commit === null)
    throw new MillwrightError("invalid", "The repository has no commit to check. Commit its files first.");
  return { branch, commit, ...(await readSettings({ repository, commit })) };
}

const NO_GATES =
  "No gates are declared, and none could be proposed from the repository's files. Add `gates` to millwright.yml, and commit it.";
const NOTHING_CHECKED = "No gate had anything to check. Add one to millwright.yml.";

function checkedGate(result: GateResult, isTest: boolean, found: BaseCheck): CheckedGate {
  const { gate: name, status, summary, counts, failedTests, durationMs } = result;
  const dropped = found.dropped.find(({ gate }) => gate === name);
  const red = found.redChecks?.find(({ gate }) => gate === name);
  return {
    name,
    status: dropped ? "dropped" : red ? "red" : status,
    summary: dropped?.reason ?? summary,
    isTest,
    tests: counts,
    redTests: failedTests,
    errors: red ? countErrors(red.errors) : null,
    seconds: toSeconds(durationMs),
  };
}

/** Set-up and every gate on the head of the default branch, as a run would do them before planning. */
export async function checkRepository(options: {
  repository: Repository;
  signal: AbortSignal;
  /** Gets the output as it comes. Neither that nor the report holds `secrets`. */
  write(text: string): void;
  secrets: string[];
  sandbox?: SandboxAccess;
}): Promise<CheckReport> {
  const { repository, signal, secrets } = options;
  const startedAt = performance.now();
  const elapsed = (): number => toSeconds(performance.now() - startedAt);
  const print = checkPrinter(options.write, secrets);
  const { branch, commit, settings, proposed } = await readHead(repository);
  const report: CheckReport = { ...emptyReport(), branch, commit, settings, proposed };
  const finish = (found: Partial<CheckReport>): CheckReport =>
    mapText({ ...report, ...found, seconds: elapsed() }, (text, isOwn) => (isOwn() ? text : redactText(text, secrets)));
  print.line(`Checking ${branch} at ${commit.slice(0, 10)}; uncommitted changes are not part of it.`);
  for (const line of describeSettings(settings, proposed)) print.line(line);
  if (settings.gates.length === 0) return finish({ problems: [{ gate: null, kind: "no-tests", message: NO_GATES }] });

  const results: GateResult[] = [];
  const warn = (message: string): void => {
    if (report.warnings.includes(message)) return;
    report.warnings.push(message);
    print.line(`Warning: ${message}`);
  };
  const concurrency = Math.max(1, Number(process.env.MILLWRIGHT_GATE_SLOTS) || availableParallelism());
  const slots = new PQueue({ concurrency });
  const workspaceOptions: Omit<WorkspaceOptions, "commit" | "settings"> = {
    ...options.sandbox,
    repository,
    sharedCommit: commit,
    access: "write",
    signal,
    onSetupOutput: (text) => print.output(null, text),
    onRefusedHost: (name) => report.refusedHosts.includes(name) || report.refusedHosts.push(name),
  };
  const host: GateHost = {
    repository,
    settings,
    signal,
    onOutput: print.output,
    inSlot: (task) => slots.add(task),
    // Each gate is asked for once, so no pass is worth keeping.
    passes: { get: async () => null, put: async () => {} },
    async open(commit, settings) {
      const workspace = await openWorkspace({ ...workspaceOptions, commit, settings });
      workspace.warnings.forEach(warn);
      return workspace;
    },
    async record(result) {
      results.push(result);
      report.secondsToFirstResult ??= elapsed();
      print.end(result.gate);
    },
  };
  const found = await checkBase({ host, commit, proposed });
  if (report.refusedHosts.length > 0) {
    warn(
      `The sandbox refused to reach ${report.refusedHosts.join(", ")}. Set-up may reach only package registries, and hosts that an admin allows for the project.`,
    );
  }
  const toolchains = await describeToolchains({ ...workspaceOptions, commit, settings }).catch(() => []);
  const gates = (await readCommands(host, commit)).flatMap((command) =>
    results
      .filter(({ gate }) => gate === command.gate.name)
      .map((each) => checkedGate(each, isTestGate(command), found)),
  );
  const isRed = Object.keys(found.alreadyRed).length > 0 || (!proposed && found.redChecks !== undefined);
  const isClean = found.problems.length === 0 && !isRed;
  const passed = isClean && gates.some(({ status }) => status === "passed");
  const problems =
    isClean && !passed ? [{ gate: null, kind: "no-tests" as const, message: NOTHING_CHECKED }] : found.problems;
  return finish({ passed, toolchains, gates, problems });
}
