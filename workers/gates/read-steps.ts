import { isUtf8 } from "node:buffer";
import { looksLike } from "@/server/core/ecosystems";
import { sourceOf } from "@/server/core/ecosystems/sources";
import { throwIfUnavailable } from "@/server/core/errors";
import type { StepResult } from "@/server/core/gates/commands/account-for-steps";
import { STEP_MARK, stepLogOf, type WatchedCommand } from "@/server/core/gates/commands/watch-steps";
import { joinName, type Report, wholeUnitOf } from "@/server/core/gates/reports/report";
import { isParentOf, namesWith } from "@/server/core/gates/reports/test-names";
import type { CommitFiles } from "@/server/core/shell/shell-text";
import { searchCode } from "@/workers/syntax/search-code";
import type { OpenGate } from "./open-gate";
import { readReport } from "./read-reports";

const MAX_LOG_BYTES = 1_000_000;

export function commitFiles({ host: { repository }, task }: OpenGate): CommitFiles {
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
  openGate: OpenGate,
  watched: WatchedCommand,
  { scratch, stdout }: { scratch: string; stdout: string | null },
): Promise<StepResult[] | null> {
  if (watched.steps.length === 0) return [];
  const log = await openGate.workspace.readFile(stepLogOf(scratch), MAX_LOG_BYTES).catch(throwIfUnavailable);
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
    const output = outputOf(index);
    const report =
      exitCode !== 0 && step.runsTests ? await readReport(openGate, { ...watched, sources }, output) : null;
    const failures = report?.problem ? 0 : namesWith(report?.tests, "failed").length;
    results.push({ step, exitCode, failures, output });
  }
  return results;
}

/** Where a runner says nothing of a file that crashed after a failure, the crash shows in that its last test is missing. */
export async function findCrash(
  openGate: OpenGate,
  { steps }: WatchedCommand,
  report: Report | null,
): Promise<string | undefined> {
  const runs = steps.filter(({ runner }) => runner?.hidesCrashes);
  const hidden = runs[0]?.runner?.hidesCrashes;
  if (!report || !hidden || runs.some(({ words }) => words.some((word) => hidden.unlessFlag.test(word))))
    return undefined;
  const red = report.tests.filter(({ name, status }) => status === "failed" && wholeUnitOf(name) === null);
  for (const file of new Set(red.flatMap((test) => test.file ?? []))) {
    const text = (await commitFiles(openGate).read(file)) ?? "";
    const source = looksLike("declaresTests", text) && sourceOf(file);
    const found = source ? await searchCode(source, { path: file, text }, [hidden.tests]) : null;
    const title = found?.flat().at(-1)?.name;
    const last = title && joinName([title]);
    if (last && !report.tests.some(({ name }) => name === last || isParentOf(last, name))) {
      return `${file} ended before its test "${last}" had run.`;
    }
  }
  return undefined;
}
