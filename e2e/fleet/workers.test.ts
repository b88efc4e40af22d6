import { on } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { byRole, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script } from "@/demo/scripted-model/script";
import { closeDatabase } from "@/server/platform/db/close-database";
import { pool } from "@/server/platform/db/pool";
import { loadRun } from "@/server/platform/log/load-run";
import { generateKey } from "@/server/platform/secrets/key";
import { putSecret } from "@/server/platform/secrets/store";
import { api } from "../support/factory";
import { git, tempDir } from "../support/git-fixture";
import { spawnCli, untilPrinted } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { startRedis } from "../support/redis";
import { homeWithModel } from "../support/run-brief";

const PATIENT = { timeout: 100_000 };
const ROLES = { planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) };

/** Workers in processes of their own, with a home each. This process stands for the web app. */
async function fleetOf(script: Script, settings: Record<string, string> = {}) {
  const { home } = await homeWithModel(script);
  const env = { ...home.env, MILLWRIGHT_SECRET_KEY: generateKey(), ...settings };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => closeDatabase().finally(vi.unstubAllEnvs));
  return {
    run: (args: string[], more: object, input?: string) => home.run(args, { env: { ...env, ...more }, input }),
    async addWorker({ blindTo, env: own }: { blindTo?: string; env?: object } = {}) {
      const launcher = blindTo ? ["bwrap", "--dev-bind", "/", "/", "--tmpfs", blindTo, "--die-with-parent"] : [];
      const { child } = await spawnCli(["worker"], { home: tempDir(), env: { ...env, ...own }, launcher });
      const stop = async (signal: NodeJS.Signals) => (await Promise.all([child.kill(signal), child]))[1].exitCode;
      onTestFinished(async () => void (await stop("SIGKILL")));
      await untilPrinted(child, /is running/);
      async function untilLogsAgain(pattern: RegExp) {
        for await (const [text] of on(child.stderr, "data")) if (pattern.test(text)) return;
      }
      return { stop, pid: child.pid, untilLogsAgain };
    },
  };
}

async function fileBrief(origin: string): Promise<string> {
  const { projectId } = await api.projects.add({ origin });
  return (await api.briefs.file({ projectId, brief: "Build it.", autoSign: true })).runId;
}

const untilStatus = (runId: string, status: string) =>
  expect.poll(async () => (await loadRun(runId)).status, PATIENT).toBe(status);

test("a worker that cannot see a project's folder leaves its work, even while the one that can is away", async () => {
  const folder = tempDir();
  const repo = join(folder, "repo");
  await git(folder, "clone", await nodeRepo(), repo);
  const fleet = await fleetOf(byRole(ROLES));
  await fleet.addWorker({ blindTo: folder });
  await expect(api.projects.add({ origin: repo })).rejects.toThrow(/no folder at/);

  const sighted = await fleet.addWorker();
  await expect(api.projects.add({ origin: folder })).rejects.toThrow(/not a git repository/);
  const runId = await fileBrief(repo);
  await untilStatus(runId, "ready");
  const doers = await pool().query(`SELECT DISTINCT pid FROM "Work" JOIN "Worker" w ON w.id = worker`);
  expect(doers.rows).toEqual([{ pid: sighted.pid }]);

  await sighted.stop("SIGINT");
  const commit = await git(repo, "rev-parse", (await loadRun(runId)).branch);
  await api.runs.approve({ runId, commit });
  await fleet.addWorker();
  await untilStatus(runId, "merged");
  expect(await git(repo, "rev-parse", "main")).toBe(commit);
  expect((await loadRun(runId)).issues.a.attempts).toHaveLength(1);
});

test("on Redis, a run outlasts a flush and a restart, and a worker stops while Redis is down", async () => {
  const redis = await startRedis();
  onTestFinished(redis.kill);
  const fleet = await fleetOf(
    byRole({
      planner: () => redis.send("FLUSHALL").then(() => ROLES.planner),
      coder: () => redis.kill().then(() => ROLES.coder),
    }),
    { REDIS_URL: redis.url },
  );
  const worker = await fleet.addWorker();
  const runId = await fileBrief(await nodeRepo());
  await expect.poll(async () => (await loadRun(runId)).issues.a?.attempts[0]?.submission, PATIENT).toBeTruthy();
  await redis.start();
  await untilStatus(runId, "ready");
  expect(await redis.send("KEYS", "*")).toContain("bull:work");
  expect((await pool().query("SELECT FROM bullmq.event WHERE queue = 'work'")).rowCount).toBe(0);

  await redis.kill();
  await fileBrief(await nodeRepo());
  await worker.untilLogsAgain(/job failed/);
  expect(await worker.stop("SIGTERM")).toBe(0);
});

test("a worker with the wrong key or queue says so at start", async () => {
  const redis = await startRedis();
  onTestFinished(redis.kill);
  const fleet = await fleetOf(byRole({}));
  const refusal = async (env: object) => {
    const { exitCode, stderr } = await fleet.run(["worker"], env);
    return `${exitCode} ${stderr}`;
  };
  const worker = await fleet.addWorker();
  expect(await refusal({ REDIS_URL: redis.url })).toMatch(/^1 .*queue in Postgres/);
  expect(await refusal({ REDIS_URL: redis.url.replace("@", "x@") })).toMatch(/^1 .*Cannot use the Redis.*WRONGPASS/);
  await putSecret("model-key", "a dummy key");
  const keyless = { MILLWRIGHT_SECRET_KEY: undefined };
  expect((await fleet.run(["resume"], keyless)).stderr).toMatch(/secret-key is not this instance's/);
  await worker.stop("SIGINT");
  expect(await refusal(keyless)).toMatch(/^1 .*secret-key is not this instance's/);
  expect((await fleet.run(["resume"], keyless)).stderr).toMatch(/secret-key is not this instance's/);
});

test("a worker without the key works until a secret is stored, and then leaves the work to others", async () => {
  const fleet = await fleetOf(byRole(ROLES));
  await (await fleet.addWorker()).stop("SIGINT");
  const keyless = await fleet.addWorker({ env: { MILLWRIGHT_SECRET_KEY: undefined } });
  await untilStatus(await fileBrief(await nodeRepo()), "ready");

  const noticed = keyless.untilLogsAgain(/takes no more work/);
  await putSecret("model-key", "a dummy key");
  const [keeper] = await Promise.all([fleet.addWorker(), noticed]);
  const runId = await fileBrief(await nodeRepo());
  await untilStatus(runId, "ready");
  const doers = `SELECT DISTINCT pid FROM "Work" JOIN "Worker" w ON w.id = worker WHERE "runId" = $1`;
  expect((await pool().query(doers, [runId])).rows).toEqual([{ pid: keeper.pid }]);
});

test("a purge on a stopped instance sets no agent to work", async () => {
  const fleet = await fleetOf(byRole(ROLES));
  const worker = await fleet.addWorker();
  const { projectId } = await api.projects.add({ origin: await nodeRepo() });
  await api.health.pause({ paused: true });
  const { runId } = await api.briefs.file({ projectId, brief: "Use pw-Zq8v2-leaked." });
  await worker.stop("SIGINT");
  await api.health.pause({ paused: false });
  const { exitCode, stdout, stderr } = await fleet.run(["purge"], {}, "pw-Zq8v2-leaked");
  expect(exitCode, stderr).toBe(0);
  expect(stdout).not.toContain("not searched");
  expect(await loadRun(runId)).toMatchObject({ brief: "Use [redacted].", survey: null });
});
