import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { byRole, call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script } from "@/demo/scripted-model/script";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { runCli, spawnCli, untilPrinted } from "@/e2e/support/instance";
import { moduleFiles, moduleIssue } from "@/e2e/support/node-project";
import type { RunEvent } from "@/server/core/run/events";
import { readProcess } from "../support";
import type { Workload, WorkloadTask } from "./workload";

interface PlayOptions {
  /** `padded`: the suite waits until gateMs has passed. `busy`: it burns that much CPU. `instant`: no tests are run. */
  suite?: "padded" | "busy" | "instant";
  /** Otherwise gate slots are not limited. */
  defaultSlots?: boolean;
  parallel?: number;
  plannerMs?: number;
  /** In place of each issue's own module and test. */
  files?: (task: WorkloadTask, attempt: number) => Record<string, string>;
  sharedClaims?: string[];
}

export interface Played {
  /** From the plan review's reply to the result. */
  ms: number;
  /** From a dependency's submit_work to its dependent's first model call. */
  hopsMs: number[];
  /** Every start of the suite, those that were cut short included, but not red proofs. */
  suiteRuns: number;
  attempts: number;
  peakMegabytes: number;
  /** The command's process, which holds the worker, and all that it started. */
  cpuMs: number;
  events: (RunEvent & { at: string })[];
}

function suiteFiles({ gateMs }: Workload, { suite = "padded", parallel = 500 }: PlayOptions): Record<string, string> {
  const pad =
    suite === "busy"
      ? `while (process.cpuUsage().user < ${gateMs * 1000});`
      : `setTimeout(() => {}, ${gateMs} - performance.now());`;
  const run = suite === "instant" ? `printf 'ok 1 - first\\n1..1\\n'` : "node --test-reporter=tap suite.js";
  return {
    ...moduleFiles("first"),
    "suite.js": `for (const file of require("node:fs").readdirSync("test")) require("./test/" + file);\n${pad}\n`,
    "millwright.yml": JSON.stringify({ gates: [{ name: "test", run, report: "tap" }], limits: { parallel } }),
  };
}

function scriptOf({ tasks, reviewMs }: Workload, options: PlayOptions): Script {
  const byKey = new Map(tasks.map((task) => [task.key, task]));
  const kind = options.suite === "instant" ? "chore" : "feature";
  const issues = tasks.map(({ key, dependsOn }) => moduleIssue(key, { dependsOn, kind, claims: options.sharedClaims }));
  return byRole({
    planner: { ...submitPlan(issues), delayMs: options.plannerMs ?? 10_000 },
    coder({ issue = "", attempt = 1 }) {
      const task = byKey.get(issue) as WorkloadTask;
      const files = { ...moduleFiles(issue, task.dependsOn), ...options.files?.(task, attempt) };
      if (attempt > 1) files[`src/${issue}.js`] += `// Mended in attempt ${attempt}.\n`;
      return { ...writeAndSubmit(files), delayMs: attempt === 1 ? task.codeMs : task.fixMs || 0.4 * task.codeMs };
    },
    reviewer({ issue = "", attempt }) {
      const objects = attempt === 1 && byKey.get(issue)?.fixMs;
      const findings = objects ? [{ severity: "S2", summary: "It misses a case.", file: `src/${issue}.js` }] : [];
      return { ...call("submit_review", { findings }), delayMs: reviewMs };
    },
    verifier: { ...call("submit_verdict", { confirmed: true, evidence: "Reproduced." }), delayMs: reviewMs },
  });
}

function countSuiteRuns(events: Played["events"]): number {
  return events.filter(({ type, data }) => {
    if (type === "validation.recorded") return data.validation.purpose === "gate" && !data.validation.cached;
    return (
      type === "work.ended" &&
      data.outcome === "stopped" &&
      ["check", "train"].includes(data.work.task.kind) &&
      data.work.lease
    );
  }).length;
}

/** One run through the real command, queue, sandboxes and git. Only the model is scripted. */
export async function playWorkload(workload: Workload, options: PlayOptions = {}): Promise<Played> {
  const model = await startScriptedModel(scriptOf(workload, options));
  // A home without DATABASE_URL gets the private Postgres, as a user's does.
  const home = {
    home: tempDir(),
    env: { ...model.env(), ...(!options.defaultSlots && { MILLWRIGHT_GATE_SLOTS: "1000" }) },
  };
  try {
    const repo = await makeRepo(suiteFiles(workload, options));
    const brief = join(home.home, "brief.md");
    await writeFile(brief, "Add the modules.\n");
    const { child } = await spawnCli(["run", "--repo", repo, "--brief", brief, "--yes", "--json"], home);
    // Start-up is over once the run has been filed.
    await once(child.stderr, "data");
    const before = readProcess(child.pid);
    const outcome = JSON.parse(await untilPrinted(child, /\n/));
    const endedAt = Date.now();
    const after = readProcess(child.pid);
    const { stderr } = await child;
    if (outcome.status !== "ready") throw new Error(`${workload.name} ended ${outcome.status}:\n${stderr}`);

    const first = (role: string, issue?: string): { receivedAt: number; answeredAt?: number } =>
      model.requests.find((each) => each.role === role && each.issue === issue) ?? { receivedAt: Number.NaN };
    const events = (await runCli(["events", "--run", outcome.runId], home)).stdout
      .split("\n")
      .map((line) => JSON.parse(line));
    return {
      ms: endedAt - Number(first("plan-reviewer").answeredAt),
      hopsMs: workload.tasks
        .filter(({ dependsOn }) => dependsOn.length > 0)
        .map(
          ({ key, dependsOn }) =>
            first("coder", key).receivedAt -
            Math.max(...dependsOn.map((other) => Number(first("coder", other).answeredAt))),
        ),
      suiteRuns: countSuiteRuns(events),
      attempts: outcome.issues.reduce((sum: number, issue: { attempts: number }) => sum + issue.attempts, 0),
      peakMegabytes: after.peakMegabytes,
      cpuMs: after.cpuMs - before.cpuMs,
      events,
    };
  } finally {
    await model.close();
  }
}
