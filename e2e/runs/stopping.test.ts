import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { byRole, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { pool } from "@/server/platform/db/pool";
import { loadRun } from "@/server/platform/log/load-run";
import { readEvents } from "@/server/platform/log/read-events";
import { runStream } from "@/server/platform/log/streams";
import { LEASE_MS } from "@/server/platform/queue/leases";
import { useDatabase } from "../support/database";
import { api } from "../support/factory";
import { tempDir } from "../support/git-fixture";
import { spawnCli, untilPrinted } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { sandboxProcesses } from "../support/processes";

useDatabase();
const patiently = { timeout: 100_000, interval: 100 };
const workspacesIn = (home) => readdirSync(join(home, "sandboxes/live"));

/** A run on `command` whose coder has a process going in its sandbox, and is waiting for its second reply. */
async function midAttempt(command: string[]) {
  let answer: () => void;
  const answered = new Promise<void>((resolve) => (answer = resolve));
  const finish = () => answered.then(() => writeAndSubmit(moduleFiles("a")));
  const coder = steps(call("bash", { command: "sleep 600 >/dev/null 2>&1 &" }), finish);
  const model = await startScriptedModel(byRole({ planner: submitPlan([moduleIssue("a")]), coder }));
  onTestFinished(model.close);
  const env = { ...model.env(), DATABASE_URL: process.env.DATABASE_URL, MILLWRIGHT_SECRET_KEY: "k".repeat(32) };
  Object.assign(process.env, env);
  async function start(args: string[], home: string) {
    const { child } = await spawnCli(args, { home, env });
    onTestFinished(async () => void (await Promise.all([child.kill("SIGINT"), child])));
    await untilPrinted(child, /Ctrl\+C/);
    return { child };
  }

  const home = tempDir();
  const { child } = await start(command, home);
  const { projectId } = await api.projects.add({ origin: await nodeRepo() });
  const { runId } = await api.briefs.file({ projectId, brief: "Build it.", autoSign: true });
  const asked = () => model.requests.filter(({ role }) => role === "coder").map(({ step }) => step);
  await expect.poll(asked, patiently).toEqual([0, 1]);
  async function eventsWhenReady() {
    await expect.poll(async () => (await loadRun(runId)).status, patiently).toBe("ready");
    expect((await loadRun(runId)).issues.a.attempts).toHaveLength(1);
    return readEvents({ stream: runStream(runId), after: 0 });
  }
  const { worker } = (await loadRun(runId)).work["code:a:1"].lease;
  return { child, home, worker, start, answer, asked, eventsWhenReady };
}

test.each([[["worker"]], [["start", "--port", "0"]]])(
  "on SIGTERM %j waits for a slow reply, hands its work back and exits with 0",
  async (command) => {
    const { child, home, worker, start, answer, asked, eventsWhenReady } = await midAttempt(command);
    await start(["worker"], tempDir());
    child.kill("SIGTERM");
    const since = Date.now();
    const lastBeat = async () => (await pool().query(`SELECT * FROM "Worker" WHERE id = $1`, [worker])).rows[0].seenAt;
    await expect.poll(async () => (await lastBeat()) - since, patiently).toBeGreaterThan(LEASE_MS);
    answer();
    expect((await child).exitCode).toBe(0);
    expect([workspacesIn(home), sandboxProcesses(home)]).toEqual([[], []]);

    const events = await eventsWhenReady();
    expect(asked()).toEqual([0, 1]);
    expect(events.filter(({ data }) => data.estimated)).toEqual([]);
    expect(events.filter(({ type, at }) => type.startsWith("work.") && at > since).slice(0, 2)).toMatchObject([
      { type: "work.delayed", data: { key: "code:a:1", fault: false } },
      { type: "work.started", data: { key: "code:a:1", worker: expect.not.stringMatching(worker) } },
    ]);
  },
);

test("a killed worker does not keep the provider's only slot, and its successor sweeps what it left", async () => {
  await api.models.save({ limits: { anthropic: { concurrency: 1 } } });
  const { child, home, start, answer, asked, eventsWhenReady } = await midAttempt(["worker"]);
  expect(sandboxProcesses(home)).not.toEqual([]);
  child.kill("SIGKILL");
  await child;
  answer();
  await expect.poll(() => sandboxProcesses(home), patiently).toEqual([]);
  expect(workspacesIn(home)).not.toEqual([]);

  await start(["worker"], home);
  const events = await eventsWhenReady();
  expect(asked()).toEqual([0, 1, 1]);
  expect(events.filter(({ data }) => data.turn?.tool === "bash")).toHaveLength(1);
  await expect.poll(() => workspacesIn(home), patiently).toEqual([]);
});
