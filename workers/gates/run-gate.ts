import { createHash } from "node:crypto";
import PQueue from "p-queue";
import { describeFailedStep, findCause } from "@/server/core/check/find-cause";
import { findRunners, type GateCommand, manifestPathOf } from "@/server/core/gates/commands/find-runners";
import type { Expectations } from "@/server/core/gates/judging/excuse-failures";
import { chooseRun, type Judgement, judgeRun } from "@/server/core/gates/judging/judge-run";
import type { GateVerdict } from "@/server/core/gates/validation";
import { shorten } from "@/server/core/text/format";
import type { GateHost, GateResult } from "./gate-host";
import { type GateRun, type GateTask, nothingToCheck, type OpenGate, writeFiles } from "./open-gate";
import { readPrepared, readWrites } from "./read-writes";
import { runAsTests, runLoad } from "./run-as-tests";
import { runBrowser } from "./run-browser";
import { runCommand } from "./run-command";

export interface FinishedGate {
  task: GateTask;
  run: GateRun;
  result: GateResult;
}

const KEPT_OUTPUT = 64_000;
/** Raise this when a pass comes to mean more, so that those kept under the old rules are not found. */
const RULES_VERSION = 3;

/** Runs under way in this process, by key: a second asker waits for the first one's pass. */
const underWay = new Map<string, PQueue>();

export async function readCommands(host: GateHost, commit: string): Promise<GateCommand[]> {
  const { gates } = host.settings;
  const manifests = await host.repository.readTexts(commit, [...new Set(gates.map(manifestPathOf))]);
  return gates.map((gate) => findRunners(gate, manifests.get(manifestPathOf(gate)) ?? null));
}

/** Runs one gate in a fresh workspace and judges it. The caller records the result. */
export async function runGate(options: {
  host: GateHost;
  task: GateTask;
  purpose: GateVerdict["purpose"];
  expectations: Expectations;
  /** Ignore a kept pass. */
  fresh?: boolean;
  /** A red result gets no second run, as where a proof hopes for one. */
  once?: boolean;
}): Promise<FinishedGate> {
  const { host, task, purpose, expectations } = options;
  const judge = (run: GateRun): Judgement => judgeRun(run, expectations);
  const { knownErrors } = expectations;
  const listing = { ...task, listsErrors: knownErrors !== undefined };
  const tree = await host.repository.treeOf(task.commit);
  const keptPass = async (key: string): Promise<GateRun | null> => {
    const kept = options.fresh ? null : ((await host.passes.get(key)) as GateRun | null);
    return kept && judge(kept).status === "passed" ? kept : null;
  };
  return host.inSlot(async () => {
    const started = Date.now();
    // A check that is expected to pass runs as it is written, and lists its errors only if it is red.
    const openGate = await open(host, knownErrors?.length ? listing : task);
    const { gate } = task.command;
    const identity = [RULES_VERSION, tree, gate, task.only, task.overlay, openGate.workspace.environmentKey];
    const key = createHash("sha256").update(JSON.stringify(identity)).digest("hex");
    const turns = underWay.get(key) ?? new PQueue({ concurrency: 1 }).on("idle", () => underWay.delete(key));
    underWay.set(key, turns);
    return turns.add(async () => {
      const kept = keptPass(key);
      let run = await runAndClose(openGate, kept);
      const cached = run === (await kept);
      const first = judge(run);
      const onlyLost = first.lostTests.length > 0 && first.failedTests.length === 0;
      if (first.failure !== null && !options.once && !run.cannotRun && !onlyLost) {
        host.onOutput(gate.name, "\nRed. Running it once more.\n");
        run = chooseRun(run, await runAndClose(await open(host, listing)), expectations);
      }
      const judgement = judge(run);
      if (judgement.status === "passed" && !cached) {
        await host.passes.put(key, { ...run, output: run.output.slice(-KEPT_OUTPUT) });
      }
      return finished(task, run, { purpose, tree, cached, durationMs: Date.now() - started, ...judgement });
    });
  });
}

export function finished(task: GateTask, run: GateRun, verdict: Omit<GateVerdict, "gate" | "commit">): FinishedGate {
  const { name, kind } = task.command.gate;
  // What a load gate names depends on the change, so no later commit can be expected to repeat it.
  const tests = kind === "load" ? null : (run.report?.tests.map(({ detail: _, ...test }) => test) ?? null);
  const { output: log, screenshots = [] } = run;
  const result = { gate: name, commit: task.commit, ...verdict, log, tests, screenshots };
  return { task, run, result };
}

async function open(host: GateHost, task: GateTask): Promise<OpenGate> {
  host.signal.throwIfAborted();
  const image = task.command.gate.image ?? host.settings.image;
  const workspace = await host.open(task.commit, { ...host.settings, image });
  return { host, workspace, task, written: new Map() };
}

/** A `kept` pass stands in for the run. */
async function runAndClose(openGate: OpenGate, kept?: Promise<GateRun | null>): Promise<GateRun> {
  try {
    return (await kept) ?? (await runOn(openGate));
  } finally {
    await openGate.workspace.close();
  }
}

async function runOn(openGate: OpenGate): Promise<GateRun> {
  const { workspace, task } = openGate;
  if (workspace.setupFailure) {
    const { step, output } = workspace.setupFailure;
    const cannotRun = `${describeFailedStep(step, output).text}, so the gate could not run. ${shorten(findCause(output)?.line ?? "", 200)}`;
    return { exitCode: 1, output, report: null, cannotRun, failedStep: step };
  }
  openGate.host.onStart?.(task.command.gate.name);
  const byPrepare = await readPrepared(openGate);
  await writeFiles(openGate, task.overlay ?? {});
  const run = await runKind(openGate);
  // Some of a gate's tests are run alone only for a proof, which does not ask what they write.
  const isNarrowed = task.only && task.command.gate.kind !== "load";
  if (run.cannotRun || run.nothingToCheck || isNarrowed) return run;
  return { ...run, writes: await readWrites(openGate, byPrepare) };
}

async function runKind(openGate: OpenGate): Promise<GateRun> {
  const { kind, examples = [] } = openGate.task.command.gate;
  if (kind === "load") return runLoad(openGate);
  if (kind === "browser") return runBrowser(openGate);
  if (kind !== "examples") return runCommand(openGate);
  return examples.length > 0 ? runAsTests(openGate, examples) : nothingToCheck("No examples are declared.");
}
