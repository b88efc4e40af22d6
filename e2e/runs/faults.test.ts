import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { pool } from "@/server/platform/db/pool";
import { homeDir } from "@/server/platform/paths";
import { heartbeat } from "@/workers/runtime/heartbeat";
import { api, useFactory } from "../support/factory";
import { git } from "../support/git-fixture";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { childrenOf, commandOf } from "../support/processes";
import { CAN_MOUNT, mountSmallDisk } from "../support/small-disk";

const factory = useFactory();
const planner = submitPlan([moduleIssue("a")]);
const finish = writeAndSubmit(moduleFiles("a"));

/** The coder opens its workspace, and `fault` strikes while its second reply is on its way. */
async function startWith(fault: () => unknown) {
  const strike = async () => {
    await fault();
    return finish;
  };
  const coder = steps(call("bash", { command: "true" }), strike);
  return factory.start({ repo: await nodeRepo(), roles: { planner, coder } });
}

async function expectUnharmed(run) {
  await run.until(({ status, issues }) => status === "ready" || issues.a?.attempts.length > 1);
  expect((await run.state()).issues.a.attempts).toHaveLength(1);
  expect(run.requests("coder").map(({ step }) => step)).toEqual([0, 1]);
  expect((await run.events()).filter(({ data }) => data.turn?.isError || data.estimated)).toEqual([]);
  expect(await run.show("src/a.js")).toContain('"a"');
}

test.runIf(CAN_MOUNT)("on a full disk work waits and says why, and the coder sees and loses nothing", async () => {
  const disk = await mountSmallDisk(join(homeDir(), "sandboxes"), 128);
  onTestFinished(disk.unmount);
  const run = await startWith(disk.fill);
  const { work } = await run.until((now) => now.work["code:a:1"]?.delay);
  expect(work["code:a:1"].delay.reason).toMatch(/^The disk of .* is full/);
  await disk.free();
  await expectUnharmed(run);
});

test("a sandbox that dies is not the coder's failure to write", async () => {
  const sandboxes = () => childrenOf(process.pid).filter((pid) => commandOf(pid).startsWith("bwrap "));
  const run = await startWith(async () => {
    for (const pid of sandboxes()) process.kill(pid, "SIGKILL");
    await expect.poll(sandboxes, { timeout: 60_000 }).toEqual([]);
  });
  await expectUnharmed(run);
});

/** Postgres refuses the next two events of this type, as on a full disk. The result says whether it has. */
async function refuseTwice(type: string) {
  const name = `"refuse ${type}"`;
  await pool().query(`CREATE SEQUENCE ${name};
    CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF nextval('${name}') <= 2 THEN RAISE disk_full; END IF; RETURN NEW; END $$;
    CREATE TRIGGER ${name} BEFORE INSERT ON "Event" FOR EACH ROW WHEN (NEW.type = '${type}') EXECUTE FUNCTION ${name}()`);
  return async () => (await pool().query(`SELECT last_value > 2 AS done FROM ${name}`)).rows[0].done;
}

test("a reply that has been paid for is kept until Postgres has room for it", async () => {
  let hasRefused: () => Promise<boolean>;
  await expectUnharmed(await startWith(async () => (hasRefused = await refuseTwice("model.settled"))));
  expect(await hasRefused()).toBe(true);
});

test("leases are renewed while every other connection is taken", async () => {
  const clients = await Promise.all(Array.from({ length: pool().options.max }, () => pool().connect()));
  const beat = heartbeat("busy")([]).finally(() => clients.map((client) => client.release()));
  expect(await beat).toEqual([]);
  await pool().query(`DELETE FROM "Worker" WHERE id = 'busy'`);
});

test("the run's branch and its stored commits outlast a merge that fails, and one that is repeated", async () => {
  const repo = await nodeRepo();
  const run = await factory.run({ repo, roles: { planner, coder: finish } });
  const { runId, head, branch } = run.outcome;
  const kept = async () => [
    await git(repo, "rev-parse", branch),
    (await pool().query(`SELECT FROM "Bundle" WHERE commit = $1`, [head])).rowCount,
  ];
  await writeFile(join(repo, ".git/index.lock"), "");
  await api.runs.approve({ runId, commit: head });
  expect((await run.until(({ manualMerge }) => manualMerge)).ended).toBeNull();
  expect(await kept()).toEqual([head, 1]);

  await rm(join(repo, ".git/index.lock"));
  const hasRefused = await refuseTwice("run.merged");
  await api.runs.approve({ runId, commit: head });
  await run.until(({ status }) => status === "merged");
  expect([await git(repo, "rev-parse", "main"), ...(await kept())]).toEqual([head, head, 1]);
  expect([await hasRefused(), (await git(repo, "reflog", "main")).split("\n").length]).toEqual([true, 2]);
});
