import { isCodePath, isTestPath } from "@/server/core/ecosystems/sources";
import { NO_EXPECTATIONS } from "@/server/core/gates/judging/judge-run";
import { surplus, workingTests } from "@/server/core/gates/reports/test-names";
import type { Baseline } from "@/server/core/run/plan/state";
import { allOf } from "@/workers/gates/all-of";
import { checkBase } from "@/workers/gates/check-base";
import { countTestFiles, readTestFiles } from "@/workers/gates/count-test-files";
import type { GateResult } from "@/workers/gates/gate-host";
import { readCommands, runGate } from "@/workers/gates/run-gate";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { openGateHost } from "@/workers/jobs/gating/gate-host";

/** Runs the context's settings on the run's base, and records each gate's result. */
export async function trySettings(
  context: JobContext,
  options: Pick<Parameters<typeof checkBase>[0], "proposed" | "mayBeRed">,
): Promise<{ baseline: Baseline; results: GateResult[] }> {
  const { base: commit } = context.survey;
  const host = openGateHost(context);
  const results: GateResult[] = [];
  const record = (result: GateResult): Promise<void> => {
    results.push(result);
    return host.record(result);
  };
  const found = await checkBase({ ...options, host: { ...host, record }, commit });
  const testFiles = await countTestFiles(host, commit, results);
  const passedTests = results.flatMap(({ tests }) => workingTests(tests)).length;
  return { baseline: { ...found, tests: host.tests, testFiles, passedTests }, results };
}

/** Whether every test that passed on the base is still reported as passing once the test files are empty. */
export async function passesWithoutTests(context: JobContext, results: GateResult[]): Promise<boolean> {
  const { job, repository, survey } = context;
  const naming = results.filter(({ tests }) => workingTests(tests).length > 0);
  const paths = [
    ...(await readTestFiles(repository, survey.base)).map(({ path }) => path),
    ...(await repository.listFiles(survey.base)).filter((path) => isTestPath(path) && isCodePath(path)),
  ];
  if (naming.length === 0 || paths.length === 0) return false;
  const tree = await repository.treeOf(survey.base);
  const same = await repository.commit({
    tree,
    parents: [survey.base],
    message: "Empty the tests\n",
    at: job.run.filedAt,
  });
  const commit = await repository.amend(same, new Map(paths.map((path) => [path, Buffer.alloc(0)])));
  const host = { ...openGateHost(context), onOutput: () => {} };
  const commands = (await readCommands(host, commit)).filter(({ gate }) =>
    naming.some((each) => each.gate === gate.name),
  );
  const emptied = await allOf(
    commands.map((command) =>
      runGate({ host, task: { command, commit }, purpose: "red-proof", expectations: NO_EXPECTATIONS, once: true }),
    ),
  );
  const passing = (all: GateResult[]): string[] => all.flatMap(({ tests }) => workingTests(tests));
  return surplus(passing(naming), passing(emptied.map(({ result }) => result))).length === 0;
}

/** This run has read the file already, so only its plan can still change a command. */
export function withAdviceFor(place: string, baseline: Baseline): Baseline {
  const problems = baseline.problems.map((each) => ({
    ...each,
    message: each.message.replace(/(the gate|`setup`|`prepare`) in (millwright\.yml|the plan)/, `$1 in ${place}`),
  }));
  return { ...baseline, problems };
}
