import { isUtf8 } from "node:buffer";
import { throwIfUnavailable } from "@/server/core/errors";
import type { StepResult } from "@/server/core/gates/commands/account-for-steps";
import type { CommitFiles } from "@/server/core/gates/commands/step-calls";
import { STEP_MARK, stepLogOf, type WatchedCommand } from "@/server/core/gates/commands/watch-steps";
import { topLevelTitles } from "@/server/core/gates/proofs/test-edits";
import { isParentOf, joinName, namesWith, type Report, wholeUnitOf } from "@/server/core/gates/reports/test-names";
import type { GateWorkspace } from "./gate-run";
import { readReport } from "./read-reports";

const MAX_LOG_BYTES = 1_000_000;

export function commitFiles({ host: { repository }, task }: GateWorkspace): CommitFiles {
  return {
    read: async (path) => {
      const bytes = (await repository.readFiles(task.commit, [path])).get(path);
      return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
    },
    list: () => repository.listFiles(task.commit),
  };
}

/** How each step ended, in order. Null if the record is gone. `stdout` still holds the marks between steps. */
export async function readSteps(
  gateWorkspace: GateWorkspace,
  watched: WatchedCommand,
  { scratch, stdout }: { scratch: string; stdout: string | null },
): Promise<StepResult[] | null> {
  if (watched.steps.length === 0) return [];
  const log = await gateWorkspace.workspace.readFile(stepLogOf(scratch), MAX_LOG_BYTES).catch(throwIfUnavailable);
  if (!log) return null;
  const lines = [...log.toString().matchAll(/^(\d+) (\d+) (\d+)$/gm)];
  const processes = lines.map(([, , , process]) => process);
  // Split on a pattern with a group, the text alternates between a step's output and the process that wrote it.
  const pieces = stdout?.split(STEP_MARK) ?? [];
  const outputOf = (index: number): string | null => {
    const mark = pieces.findIndex((piece, at) => at % 2 === 1 && processes.includes(piece, index));
    return (mark < 0 ? pieces.at(-1) : pieces[mark - 1]) ?? null;
  };

  const results: StepResult[] = [];
  for (const [index, [, number, code, process]] of lines.entries()) {
    const step = watched.steps[Number(number)];
    if (!step) continue;
    const exitCode = Number(code);
    const toldToWrite = watched.sources.filter(({ path }) => path && step.words.some((word) => word.endsWith(path)));
    const shared = watched.sources.flatMap((source) => {
      if (!source.path?.startsWith(scratch)) return [source];
      return watched.guessing ? [{ ...source, path: `${scratch}.${process}.xml` }] : [];
    });
    const sources = toldToWrite.length > 0 ? toldToWrite : shared;
    const report =
      exitCode !== 0 && step.runsTests
        ? await readReport(gateWorkspace, { ...watched, sources }, outputOf(index))
        : null;
    results.push({ step, exitCode, failures: report?.problem ? 0 : namesWith(report?.tests, "failed").length });
  }
  return results;
}

/** node:test says nothing of a file that crashes after one of its tests has failed, but the later tests are missing. */
export async function findCrash(
  gateWorkspace: GateWorkspace,
  { steps }: WatchedCommand,
  report: Report | null,
): Promise<string | undefined> {
  const runs = steps.filter(({ runner }) => runner === "node");
  const picksTests = runs.some(({ words }) => words.some((word) => /^--test-(only|\w+-pattern)/.test(word)));
  if (!report || runs.length === 0 || picksTests) return undefined;
  const red = report.tests.filter(({ name, status }) => status === "failed" && wholeUnitOf(name) === null);
  for (const file of new Set(red.flatMap((test) => test.file ?? []))) {
    const text = (await commitFiles(gateWorkspace).read(file)) ?? "";
    const titles = text.includes("node:test") ? topLevelTitles(text).map((title) => joinName([title])) : [];
    const last = titles.at(-1);
    if (last && !report.tests.some(({ name }) => name === last || isParentOf(last, name))) {
      return `${file} ended before its test "${last}" had run.`;
    }
  }
  return undefined;
}
