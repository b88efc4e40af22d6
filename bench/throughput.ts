import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase } from "@/cli/instance/open-database";
import { byRole, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script } from "@/demo/scripted-model/script";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { git, tempDir } from "@/e2e/support/git-fixture";
import { type CliProcess, spawnCli, untilPrinted } from "@/e2e/support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "@/e2e/support/node-project";
import { rootRouter } from "@/server/api/root-router";
import { outcomeOf } from "@/server/core/run/outcome";
import { pool } from "@/server/platform/db/pool";
import { loadRun } from "@/server/platform/log/load-run";
import { generateKey } from "@/server/platform/secrets/key";
import { localContext } from "@/server/platform/trpc/context";
import { readProcess } from "./support";
import { watchDatabase } from "./throughput/watch-database";

const KEYS = ["a", "b", "c"];
const REPOSITORIES = 5;
/** The planner, the plan reviewer, three of the coder's, and the reviewer. */
const CALLS_IN_TURN = 6;
const api = rootRouter.createCaller(localContext());

interface Round {
  runs: number;
  callMs: number;
  /** How long the suite waits, without using a core. */
  suiteSeconds: number;
}

function scriptOf(callMs: number): Script {
  const script = byRole({
    planner: submitPlan(KEYS.map((key) => moduleIssue(key, { kind: "chore" }))),
    coder: steps(call("read", { path: "src/first.js" }), call("bash", { command: "ls" }), ({ issue = "" }) =>
      writeAndSubmit(moduleFiles(issue)),
    ),
  });
  return async (request) => ({ ...(await script(request)), delayMs: callMs });
}

/** Real workers with a home each, on a private Postgres. */
async function withWorkers(count: number, callMs: number, task: (pids: number[]) => Promise<void>): Promise<void> {
  Object.assign(process.env, { MILLWRIGHT_HOME: tempDir(), MILLWRIGHT_SECRET_KEY: generateKey() });
  const [database, model] = await Promise.all([openDatabase(), startScriptedModel(scriptOf(callMs))]);
  const url = Object.assign(new URL(database.url), { username: "workers" });
  const env = { ...model.env(), DATABASE_URL: url.href, MILLWRIGHT_SECRET_KEY: process.env.MILLWRIGHT_SECRET_KEY };
  const workers: CliProcess[] = [];
  try {
    await pool().query(`CREATE ROLE workers LOGIN SUPERUSER PASSWORD '${url.password}'`);
    while (workers.length < count) {
      const { child } = await spawnCli(["worker"], { home: tempDir(), env });
      workers.push(child);
      child.stderr.pipe(process.stderr, { end: false });
      await untilPrinted(child, /is running/);
    }
    await task(workers.map(({ pid }) => Number(pid)));
  } finally {
    await Promise.all(workers.flatMap((child) => [child.kill("SIGINT"), child]));
    await Promise.all([model.close(), database.release()]);
  }
}

/** Files all the briefs at once, and gives the seconds until the last is ready. Each must come out right. */
async function build({ runs, suiteSeconds }: Round): Promise<number> {
  const run = `sleep ${suiteSeconds}; ls test | sed 's/^/ok - /'; echo 1..$(ls test | wc -l)`;
  const projects: { origin: string; projectId: string }[] = [];
  while (projects.length < REPOSITORIES) {
    const origin = await nodeRepo({
      "millwright.yml": JSON.stringify({ gates: [{ name: "test", run, report: "tap" }] }),
    });
    projects.push({ origin, ...(await api.projects.add({ origin })) });
  }
  const began = performance.now();
  const filed = await Promise.all(
    Array.from({ length: runs }, async (_, index) => {
      const { origin, projectId } = projects[index % REPOSITORIES] as (typeof projects)[number];
      return { origin, ...(await api.briefs.file({ projectId, brief: `Build ${index}.`, autoSign: true })) };
    }),
  );
  while ((await pool().query(`SELECT FROM "Run" WHERE status NOT IN ('ready', 'needs-human', 'failed')`)).rowCount)
    await sleep(250);
  const seconds = (performance.now() - began) / 1000;
  for (const { origin, runId } of filed) {
    const outcome = outcomeOf(await loadRun(runId));
    assert.deepEqual([outcome?.status, outcome?.issues.map(({ attempts }) => attempts)], ["ready", KEYS.map(() => 1)]);
    const added = await git(origin, "diff", "--name-only", "main", String(outcome?.branch));
    assert.deepEqual(added.split("\n"), KEYS.flatMap((key) => Object.keys(moduleFiles(key))).sort());
  }
  return seconds;
}

function play(workers: number, round: Round): Promise<void> {
  return withWorkers(workers, round.callMs, async (pids) => {
    const [load, seconds] = await watchDatabase(() => build(round));
    const issues = round.runs * KEYS.length;
    const { rows } = await pool().query(`SELECT count(*) FROM "Work" WHERE worker IS NOT NULL GROUP BY worker`);
    const processes = pids.map(readProcess);
    const figures = {
      workers,
      seconds: seconds.toFixed(1),
      "model s": (CALLS_IN_TURN * round.callMs) / 1000,
      "issues a minute": Math.round((issues / seconds) * 60),
      "work by worker": rows.map(({ count }) => count).join(" "),
      "worker's peak MB": Math.round(Math.max(...processes.map((each) => each.peakMegabytes))),
      "peak connections": load.connections,
      "waiting for locks, peak and mean": `${load.waiting.peak} ${load.waiting.mean.toFixed(2)}`,
      "mean waiting to notify": load.notifying.toFixed(2),
      deadlocks: load.deadlocks,
      "an issue": {
        "CPU ms": Math.round(processes.reduce((sum, each) => sum + each.cpuMs, 0) / issues),
        transactions: Math.round(load.transactions / issues),
        "rows written": Math.round(load.rows / issues),
        "WAL KB": Math.round(load.walKb / issues),
        appends: Math.round(load.appendNotices / issues),
      },
    };
    console.log(JSON.stringify(figures));
  });
}

function idle(workers: number): Promise<void> {
  return withWorkers(workers, 0, async () => {
    // Until the pools have closed the connections of start-up.
    await sleep(15_000);
    const [{ connections, transactions, rows, seconds }] = await watchDatabase(() => sleep(20_000));
    const each = (total: number): string => (total / workers / seconds).toFixed(2);
    console.log(
      `An idle worker: ${connections / workers} connections, and ${each(transactions)} transactions and ${each(rows)} rows written a second`,
    );
  });
}

export async function throughput(): Promise<void> {
  console.log("10 runs of 3 issues, waiting on the model:");
  for (const workers of [1, 2, 4]) await play(workers, { runs: 10, callMs: 5_000, suiteSeconds: 0 });
  console.log("The same, waiting for gate slots:");
  for (const workers of [1, 2, 4]) await play(workers, { runs: 10, callMs: 200, suiteSeconds: 3 });
  console.log("50 runs at once:");
  for (const workers of [1, 4]) await play(workers, { runs: 50, callMs: 5_000, suiteSeconds: 0 });
  await idle(4);
}
