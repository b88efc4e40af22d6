import { looksLike } from "@/server/core/ecosystems";
import type { GateCommand } from "@/server/core/gates/commands/find-runners";
import type { Expectations } from "@/server/core/gates/judging/excuse-failures";
import { type Judgement, judgeRun } from "@/server/core/gates/judging/judge-run";
import { declaresTest } from "@/server/core/gates/proofs/test-edits";
import { wholeUnitOf } from "@/server/core/gates/reports/report";
import { namesWith, partsOf } from "@/server/core/gates/reports/test-names";
import type { Outline } from "@/server/core/syntax/outline";
import { readOutlines } from "@/workers/syntax/read-outlines";
import { allOf } from "./all-of";
import { type LoadedChange, narrow } from "./attempt";
import { expectationsOf } from "./check-tree";
import type { GateResult } from "./gate-host";
import type { GateRun } from "./open-gate";
import { runGate } from "./run-gate";

/** Lays the tester's files over the commit and runs them, with each gate that can. */
export async function runHeldOut(attempt: LoadedChange, commands: GateCommand[]): Promise<GateResult[]> {
  const { host, heldOut } = attempt;
  if (!heldOut) return [];
  const [commit, texts, replaced] = await Promise.all([
    host.repository.withFiles({ commit: attempt.commit, from: heldOut.commit, paths: heldOut.paths }),
    host.repository.readTexts(heldOut.commit, heldOut.paths),
    host.repository.readTexts(attempt.commit, heldOut.paths),
  ]);
  const [held, own] = await Promise.all([readOutlines(texts), readOutlines(replaced)]);
  const isDeclaredIn = (files: Outline[], name: string): boolean => files.some((file) => declaresTest(file, name));
  // A held-out test is not excused for sharing its name with one that is.
  const excused = (names: string[]): string[] =>
    names.filter((name) => !isDeclaredIn(held, name) || isDeclaredIn(own, name));
  const tasks = commands.map((command) => ({ command, commit, only: narrow(command, [...texts]) }));
  return allOf(
    tasks
      .filter(({ only }) => only?.length !== 0)
      .map(async (task) => {
        const known = expectationsOf(attempt, task.command.gate);
        // The gate itself looks for lost tests, and here most do not run.
        const expectations: Expectations = {
          expected: [],
          alreadyRed: task.only ? excused(known.alreadyRed) : known.alreadyRed,
          quarantined: excused(known.quarantined),
          retires: known.alreadyRed,
        };
        const fresh = attempt.fresh?.includes(task.command.gate.name);
        const { run, result } = await runGate({ host, task, purpose: "held-out", expectations, fresh });
        const judged = { ...result, ...judgeHeldOut(run, expectations, texts) };
        await host.record(judged);
        return judged;
      }),
  );
}

function judgeHeldOut(run: GateRun, expectations: Expectations, texts: Map<string, string>): Judgement {
  const tests = run.report?.tests;
  // Where failures have names, the rest of the output would only give the tests away.
  const named = namesWith(tests, "failed").length > 0 && !run.report?.problem;
  const judgement = judgeRun(named ? { ...run, output: "" } : run, expectations);
  if (judgement.status !== "passed" || !tests) return judgement;
  const passed = namesWith(tests, "passed");
  if (passed.some((name) => looksLike("declaresTests", texts.get(wholeUnitOf(name) ?? "") ?? ""))) {
    const summary = "The process exited before the held-out tests ran.";
    return { ...judgement, status: "failed", summary, failure: summary };
  }
  const isHeldOut = (name: string): boolean =>
    texts.has(wholeUnitOf(name) ?? "") ||
    [...texts.values()].some((text) => partsOf(name).some((part) => text.includes(part)));
  return passed.some(isHeldOut)
    ? judgement
    : { ...judgement, status: "skipped", summary: "It ran none of the held-out tests." };
}
