import { isTestGate } from "@/server/core/gates/commands/find-runners";
import { clip, foundNoTests, judgeRun, NO_EXPECTATIONS } from "@/server/core/gates/judging/judge-run";
import { knownErrorsOf } from "@/server/core/gates/judging/known-errors";
import { byProducts } from "@/server/core/gates/judging/written-files";
import { wholeUnitOf } from "@/server/core/gates/reports/report";
import { namesWith } from "@/server/core/gates/reports/test-names";
import type { BaseFacts } from "@/server/core/gates/validation";
import type { Baseline } from "@/server/core/run/plan/state";
import { allOf } from "./all-of";
import { checkGate } from "./check-tree";
import type { GateHost } from "./gate-host";
import { type FinishedGate, readCommands } from "./run-gate";

const MAX_PATHS = 1_000;

export type BaseCheck = Omit<Baseline, "tests">;

/** Runs every gate on the base, to learn what is already red and whether the gates can judge a change at all. */
export async function checkBase(options: {
  host: GateHost;
  commit: string;
  proposed: boolean;
  /** The lint and type gates that may keep the errors which they have here. Without it, all may. */
  mayBeRed?: string[];
}): Promise<BaseCheck> {
  const { host, commit, proposed, mayBeRed } = options;
  const commands = await readCommands(host, commit);
  const listing = commands
    .filter((command) => (command.gate.kind ?? "command") === "command" && !isTestGate(command))
    .flatMap(({ gate: { name } }) => (mayBeRed?.includes(name) === false ? [] : [{ gate: name, errors: [] }]));
  const onBase = { redChecks: listing };
  const check = { ...NO_EXPECTATIONS, host, commit, changes: [], expected: {}, alreadyRed: {}, onBase };
  const ran = await allOf(commands.map((command) => checkGate(check, command)));
  const found: BaseCheck = { alreadyRed: {}, dropped: [], problems: [] };

  const broken = ran.find(({ run }) => run.failedStep);
  const step = broken?.run.failedStep;
  if (step) {
    const command = host.settings[step];
    const message = `\`${step}\` failed${command ? ` (${command})` : ""}. Set \`${step}\` in millwright.yml to a command that works in the sandbox.`;
    found.problems.push({ gate: null, kind: "cannot-run", message: withOutput(message, broken) });
  }
  for (const each of ran.filter(({ run }) => !run.failedStep)) {
    const { run, result, task } = each;
    const gate = result.gate;
    const isTest = isTestGate(task.command);
    const complain = (kind: BaseCheck["problems"][number]["kind"], message: string): void => {
      found.problems.push({ gate, kind, message: withOutput(`Gate "${gate}" ${message}`, each) });
    };
    const red = namesWith(result.tests, "failed");
    const knownErrors = run.errors && knownErrorsOf(run.errors);
    const excused = judgeRun(run, { ...NO_EXPECTATIONS, alreadyRed: red, knownErrors, onBase: {} });
    const explained = excused.status === "passed" && !run.failedBefore;
    const nothingLoads = !run.report?.tests.some(
      ({ name, status }) => status !== "skipped" && wholeUnitOf(name) === null,
    );
    if (isTest && !run.cannotRun && foundNoTests(run)) {
      complain(
        "no-tests",
        "finds no tests, so it can prove nothing. Add a test, or correct the gate in millwright.yml.",
      );
    } else if (result.failure === null) continue;
    else if (knownErrors && explained) found.redChecks = [...(found.redChecks ?? []), { gate, errors: knownErrors }];
    else if (proposed && !isTest)
      found.dropped.push({ gate, reason: `It does not pass on the base. ${excused.summary}` });
    else if (result.status === "error") complain("cannot-run", `could not run on the base. ${result.summary}`);
    else if (explained && !nothingLoads) found.alreadyRed[gate] = red;
    else {
      const more = run.failedBefore
        ? "Other tests fail each time, so none can be listed as already red."
        : excused.failure && excused.summary;
      const reasons = [...new Set([result.summary, more])].filter(Boolean).join("\n");
      complain("red", `is red on the base. ${reasons}\nFix that first, or change the gate in millwright.yml.`);
    }
  }
  return { ...found, ...factsOf(ran) };
}

function factsOf(ran: FinishedGate[]): BaseFacts {
  const writes = ran.flatMap(({ run }) => run.writes ?? []);
  const once = (paths: string[]): string[] => [...new Set(paths)].slice(0, MAX_PATHS);
  const ignored = ran.filter(({ run }) => run.ignoredExits?.length);
  return {
    written: once(writes.flatMap(byProducts)),
    regenerated: once(writes.flatMap(({ byPrepare }) => byPrepare)),
    ignoredSteps: Object.fromEntries(
      ignored.map(({ run, result }) => [result.gate, once((run.ignoredExits ?? []).map(({ step }) => step))]),
    ),
    redFiles: ran
      .flatMap(({ result }) => result.tests ?? [])
      .flatMap(({ name, status, file }) => (status === "failed" && file ? [{ name, file }] : [])),
  };
}

function withOutput(message: string, { run }: FinishedGate): string {
  return `${message}\n\n${clip(run.output.trim(), 2_000, "end")}`.trim();
}
