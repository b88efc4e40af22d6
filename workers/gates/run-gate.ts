import { createHash } from "node:crypto";
import { findRunners, type GateCommand, manifestPathOf } from "@/server/core/gates/commands/find-runners";
import type { Expectations } from "@/server/core/gates/judging/excuse-failures";
import { chooseRun, type Judgement, judgeRun } from "@/server/core/gates/judging/judge-run";
import type { GateVerdict } from "@/server/core/gates/validation";
import type { GateHost, GateResult } from "./gate-host";
import { type GateRun, type GateTask, nothingToCheck, type OpenGate, type WriteFiles } from "./gate-run";
import { readTexts } from "./read-texts";
import { readPrepared, readWrites } from "./read-writes";
import { runBrowser } from "./run-browser";
import { runCommand } from "./run-command";
import { runLoad } from "./run-load";
import { runSteps } from "./run-steps";

export interface FinishedGate {
  task: GateTask;
  run: GateRun;
  result: GateResult;
}

const KEPT_OUTPUT = 64_000;
/** Raise this when a pass comes to mean more, so that those kept under the old rules are not found. */
const RULES_VERSION = 2;

/** Runs under way in this process, by key: a second asker waits for the first one's pass. */
const underWay = new Map<string, Promise<unknown>>();

export async function readCommands(host: GateHost, commit: string): Promise<GateCommand[]> {
  const { gates } = host.settings;
  const manifests = await readTexts(host.repository, commit, [...new Set(gates.map(manifestPathOf))]);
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
  const tree = await host.repository.treeOf(task.commit);
  return host.inSlot(async () => {
    const started = Date.now();
    let key = "";
    let cached = false;
    let release = (): void => {};
    try {
      let run = await withOpenGate(host, task, async (openGate) => {
        const { environmentKey } = openGate.workspace;
        const identity = [RULES_VERSION, tree, task.command.gate, task.only, task.overlay, environmentKey];
        key = createHash("sha256").update(JSON.stringify(identity)).digest("hex");
        const earlier = underWay.get(key);
        const mine = new Promise<void>((resolve) => {
          release = () => {
            if (underWay.get(key) === mine) underWay.delete(key);
            resolve();
          };
        });
        underWay.set(key, mine);
        await earlier;
        const kept = options.fresh ? null : ((await host.passes.get(key)) as GateRun | null | undefined);
        cached = Boolean(kept && judge(kept).status === "passed");
        return cached ? (kept as GateRun) : runOn(openGate);
      });
      const first = judge(run);
      const onlyLost = first.lostTests.length > 0 && first.failedTests.length === 0;
      if (first.failure !== null && !options.once && !run.cannotRun && !onlyLost) {
        host.onOutput(task.command.gate.name, "\nRed. Running it once more.\n");
        run = chooseRun(run, await withOpenGate(host, task, runOn), expectations);
      }
      const judgement = judge(run);
      if (judgement.status === "passed" && !cached) {
        await host.passes.put(key, { ...run, output: run.output.slice(-KEPT_OUTPUT) });
      }
      const durationMs = Date.now() - started;
      return finished({ task, run, judgement, purpose, tree, cached, durationMs });
    } finally {
      release();
    }
  });
}

export function finished(
  options: { task: GateTask; run: GateRun; judgement: Judgement } & Pick<
    GateVerdict,
    "purpose" | "tree" | "cached" | "durationMs"
  >,
): FinishedGate {
  const { task, run, judgement, ...rest } = options;
  const { name, kind } = task.command.gate;
  // What a load gate names depends on the change, so no later commit can be expected to repeat it.
  const tests = kind === "load" ? null : (run.report?.tests.map(({ detail: _, ...test }) => test) ?? null);
  const screenshots = (run.screenshots ?? []).map((shot) => ({
    name: shot.name,
    png: Buffer.from(shot.base64, "base64"),
  }));
  const result = { gate: name, commit: task.commit, ...rest, ...judgement, log: run.output, tests, screenshots };
  return { task, run, result };
}

async function withOpenGate(
  host: GateHost,
  task: GateTask,
  work: (openGate: OpenGate) => Promise<GateRun>,
): Promise<GateRun> {
  host.signal.throwIfAborted();
  const workspace = await host.open(task.commit, { image: task.command.gate.image });
  try {
    return await work({ host, workspace, task });
  } finally {
    await workspace.close();
  }
}

async function runOn(openGate: OpenGate): Promise<GateRun> {
  const { workspace, task } = openGate;
  if (workspace.setupFailure) {
    const { step, output } = workspace.setupFailure;
    const cannotRun = `\`${step}\` failed, so the gate could not run.`;
    return { exitCode: 1, output, report: null, cannotRun, setupFailed: true };
  }
  const byPrepare = await readPrepared(openGate);
  let ours: Record<string, string> = {};
  const write: WriteFiles = async (files) => {
    ours = { ...ours, ...files };
    await Promise.all(Object.entries(files).map(([path, text]) => workspace.writeFile(path, text)));
  };
  await write(task.overlay ?? {});
  const run = await runKind(openGate, write);
  // Some of a gate's tests are run alone only for a proof, which does not ask what they write.
  const isNarrowed = task.only && task.command.gate.kind !== "load";
  return run.cannotRun || run.nothingToCheck || isNarrowed
    ? run
    : { ...run, writes: await readWrites(openGate, byPrepare, ours) };
}

async function runKind(openGate: OpenGate, write: WriteFiles): Promise<GateRun> {
  const { kind, examples = [] } = openGate.task.command.gate;
  if (kind === "load") return runLoad(openGate);
  if (kind === "browser") return runBrowser(openGate);
  if (kind !== "examples") return runCommand(openGate, write);
  if (examples.length === 0) return nothingToCheck("No examples are declared.");
  return runSteps(
    openGate,
    examples.map((example) => ({ name: example.run, ...example })),
  );
}
