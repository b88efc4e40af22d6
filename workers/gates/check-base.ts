import { type Cause, describeCause } from "@/server/core/check/cause";
import { describeFailedStep, findCause } from "@/server/core/check/find-cause";
import { looksLike } from "@/server/core/ecosystems";
import { isTestGate } from "@/server/core/gates/commands/find-runners";
import { foundNoTests, judgeRun, NO_EXPECTATIONS } from "@/server/core/gates/judging/judge-run";
import { knownErrorsOf } from "@/server/core/gates/judging/known-errors";
import { byProducts } from "@/server/core/gates/judging/written-files";
import { wholeUnitOf } from "@/server/core/gates/reports/report";
import { namesWith } from "@/server/core/gates/reports/test-names";
import type { BaseFacts } from "@/server/core/gates/validation";
import type { Baseline } from "@/server/core/run/plan/state";
import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { shorten } from "@/server/core/text/format";
import { allOf } from "./all-of";
import { checkGate } from "./check-tree";
import type { GateHost } from "./gate-host";
import { type FinishedGate, readCommands } from "./run-gate";

const MAX_PATHS = 1_000;
const MAX_FAILED = 100;
const MAX_DETAIL = 10_000;

export type BaseCheck = Omit<Baseline, "tests">;

/** Runs every gate on the base, to learn what is already red and whether the gates can judge a change at all. */
export async function checkBase(options: {
  host: GateHost;
  commit: string;
  proposed: boolean;
  /** The lint and type gates that may keep the errors which they have here. Without it, all may. */
  mayBeRed?: string[];
  /** Told why a gate's tests are red, where they can be listed as already red. */
  onRedTests?: (gate: string, cause: Cause | null) => void;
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
    const { text, key } = describeFailedStep(step, broken.run.output);
    const command = key === step && host.settings[step];
    const cause = findCause(broken.run.output, host.settings, { step });
    const advice = cause?.mend ? "" : ` Set \`${key}\` in millwright.yml to a command that works in the sandbox.`;
    const message = `${text}${command ? ` (${shorten(command, 200)})` : ""}.${advice}`;
    found.problems.push({ gate: null, kind: "cannot-run", ...withCause(message, cause) });
  }
  for (const each of ran.filter(({ run }) => !run.failedStep)) {
    const { run, result, task } = each;
    const gate = result.gate;
    const isTest = isTestGate(task.command);
    const complain = (kind: BaseCheck["problems"][number]["kind"], given: string): void => {
      const cause = causeOf(each, host.settings);
      // The summary of a gate that could not run is a guess from its exit code, and a cause with a mend knows better.
      const message = kind === "cannot-run" && cause?.mend ? "could not run on the base." : given;
      // A runner that finds no tests often ends well, and its last line then says nothing.
      const isTelling = kind !== "no-tests" || cause?.explanation || looksLike("noTests", cause?.line ?? "");
      found.problems.push({ gate, kind, ...withCause(`Gate "${gate}" ${message}`, isTelling ? cause : null) });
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
    else if (knownErrors && explained)
      found.redChecks = [...(found.redChecks ?? []), { gate, errors: knownErrors, commit }];
    else if (proposed && !isTest)
      found.dropped.push({ gate, reason: `It does not pass on the base. ${excused.summary}` });
    else if (result.status === "error") complain("cannot-run", `could not run on the base. ${result.summary}`);
    else if (explained && !nothingLoads) {
      found.alreadyRed[gate] = red;
      options.onRedTests?.(gate, causeOf(each, host.settings));
    } else {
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

/** Tests that pass may print errors too, so where some failed, what those said is asked first. */
function causeOf({ run, result }: FinishedGate, settings: RepoSettings): Cause | null {
  const read = (output: string): Cause | null => findCause(output, settings, { gate: result.gate });
  const failed = run.report?.tests.filter(({ status }) => status === "failed") ?? [];
  const ofTests = read(
    failed
      .map(({ detail }) => detail?.slice(0, MAX_DETAIL) ?? "")
      .slice(0, MAX_FAILED)
      .join("\n"),
  );
  if (ofTests?.explanation || (ofTests && run.report?.tests.some(({ status }) => status === "passed"))) return ofTests;
  const stopped = run.cannotRun?.startsWith("The command was stopped") ? run.cannotRun : "";
  return read(`${run.output}\n${stopped}`) ?? ofTests;
}

function withCause(message: string, cause: Cause | null): { message: string; cause?: Cause } {
  return cause ? { message: `${message}\n\n${describeCause(cause)}`, cause } : { message };
}
