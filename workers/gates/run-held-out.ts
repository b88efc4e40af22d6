import type { GateCommand } from "@/server/core/proof/find-runners";
import { judgeRun } from "@/server/core/proof/judge-run";
import { namesWith, wholeUnitOf } from "@/server/core/proof/test-names";
import { holdsTests } from "@/server/core/proof/test-paths";
import { allOf } from "./all-of";
import { type Attempt, narrow } from "./attempt";
import { expectationsOf } from "./check-tree";
import type { GateResult } from "./gate-host";
import { readTexts } from "./read-texts";
import { runGate } from "./run-gate";

/** Lays the tester's files over the commit and runs them, with each gate that can. */
export async function runHeldOut(attempt: Attempt, commands: GateCommand[]): Promise<GateResult[]> {
  const { host, heldOut } = attempt;
  if (!heldOut) return [];
  const [commit, texts] = await Promise.all([
    host.repository.withFiles({ commit: attempt.commit, from: heldOut.commit, paths: heldOut.paths }),
    readTexts(host.repository, heldOut.commit, heldOut.paths),
  ]);
  const paths = [...texts].filter(([path, text]) => holdsTests(path, text)).map(([path]) => path);
  const tasks = commands.map((command) => ({ command, commit, only: narrow(command, paths) }));
  return allOf(
    tasks
      .filter(({ only }) => only?.length !== 0)
      .map(async (task) => {
        const known = expectationsOf(attempt, task.command.gate);
        // The gate itself looks for lost tests, and here most do not run.
        const expectations = { ...known, expected: [], retires: known.alreadyRed };
        const fresh = attempt.fresh?.includes(task.command.gate.name);
        const { run, result } = await runGate({ host, task, purpose: "held-out", expectations, fresh });
        // Where failures have names, the rest of the output would only give the tests away.
        const named = namesWith(result.tests, "failed").length > 0 && !run.report?.problem;
        const shown = named ? { ...result, ...judgeRun({ ...run, output: "" }, expectations) } : result;
        const exited = namesWith(result.tests, "passed").find((name) =>
          texts.get(wholeUnitOf(name) ?? "")?.includes("node:test"),
        );
        const summary = "The held-out tests exited before any of them ran.";
        const judged: GateResult = exited ? { ...shown, status: "failed", summary, failure: summary } : shown;
        await host.record(judged);
        return judged;
      }),
  );
}
