import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { Script } from "@/demo/scripted-model/script";
import { pool } from "@/server/platform/db/pool";
import { loadRun } from "@/server/platform/log/load-run";
import { runStream } from "@/server/platform/log/streams";
import { git } from "../../support/git-fixture";
import { runCli } from "../../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../../support/node-project";
import type { Machine } from "./machines";
import type { Fleet } from "./start-fleet";
import type { Visit } from "./visit";

/** Gives what it found. */
type Scene = (fleet: Fleet, visits: Visit[]) => Promise<string>;

const PATIENCE_MS = 180_000;
const coder: Script = ({ issue = "" }) => writeAndSubmit(moduleFiles(issue));
const planOf = (keys: string): ReturnType<typeof submitPlan> => submitPlan([...keys].map((key) => moduleIssue(key)));

async function until<T>(what: string, check: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

async function column(text: string, ...values: unknown[]): Promise<string[]> {
  return (await pool().query<[string]>({ text, values, rowMode: "array" })).rows.flat();
}

function hostsOf(runId: string, where = "true"): Promise<string[]> {
  const sql = `SELECT DISTINCT host FROM "Work" JOIN "Worker" w ON w.id = worker WHERE "runId" = $1 AND ${where}`;
  return column(`${sql} ORDER BY 1`, runId);
}

async function file({ api }: Visit, origin: string): Promise<string> {
  const { projectId } = await api.projects.add.mutate({ origin });
  return (await api.briefs.file.mutate({ projectId, brief: "Build it.", autoSign: true })).runId;
}

/** Approves the run, which must have used one attempt an issue, and checks the merge. */
async function merge({ api }: Visit, runId: string, folder: string): Promise<void> {
  await until("the run to be ready", async () => (await loadRun(runId)).status === "ready");
  const { head, issues } = await api.runs.standing.query({ runId });
  await api.runs.approve.mutate({ runId, commit: String(head) });
  await until("the merge", async () => (await loadRun(runId)).status === "merged");
  for (const { key, attempts } of issues) {
    assert.equal(attempts, 1);
    assert.equal(`${await git(folder, "show", `main:src/${key}.js`)}\n`, moduleFiles(key)[`src/${key}.js`]);
  }
}

const wrongKey: Scene = async ({ machines: [machine], env }, [visit]) => {
  // The key is needed only once a secret is stored.
  await visit?.api.models.connect.mutate({
    provider: "openai",
    baseUrl: "http://127.0.0.1:9",
    apiKey: "a-dummy-key-never-used",
  });
  const { exitCode, stderr } = await runCli(["worker"], { ...machine, env: { ...env, MILLWRIGHT_SECRET_KEY: "" } });
  assert.equal(exitCode, 1);
  assert.match(stderr, /is not this instance's/);
  return "A worker without the key did not start.";
};

const twoWebs: Scene = async (fleet, visits) => {
  const [first, second] = visits as [Visit, Visit];
  fleet.play({ planner: planOf("abcdefghi"), coder });
  const { url, folder } = await fleet.hostRepository("shared.git");
  const runId = await file(second, url);
  const over = new AbortController();
  const streams = await Promise.all(visits.map(({ follow }) => follow(runId, over.signal)));
  await merge(first, runId, folder);
  const [last] = await column(`SELECT seq FROM "Stream" WHERE id = $1`, runStream(runId));
  await until("both streams to catch up", () => streams.every((ids) => Number(ids.at(-1)) >= Number(last)));
  over.abort();
  for (const ids of streams) assert.ok(ids.length > 2, "The stream was live.");
  const hosts = await hostsOf(runId);
  assert.ok(hosts.length > 1, "Several machines took part.");
  return `Filed on one web process and approved on the other; both streamed ${last} events. ${hosts.join(", ")} built it.`;
};

const localPath: Scene = async (fleet, [visit]) => {
  const owner = fleet.machines[1] as Machine;
  await git(owner.disk, "clone", await nodeRepo(), "project");
  const path = join(tmpdir(), "project");
  for (const { launcher, name } of fleet.machines) {
    const [program = "", ...args] = launcher;
    const sees = async (folder: string): Promise<boolean> =>
      !(await execa(program, [...args, "test", "-e", folder], { reject: false })).failed;
    assert.deepEqual([await sees(path), await sees(owner.disk)], [name === owner.name, false]);
  }
  fleet.play({ planner: planOf("abc"), coder });
  const runId = await file(visit as Visit, path);
  await merge(visit as Visit, runId, join(owner.disk, "project"));
  assert.deepEqual(await hostsOf(runId), [owner.name]);
  return `A project on ${owner.name}'s disk was built and merged there alone.`;
};

/** The worst moment: the worker has a reply, and holds the run's lock in order to record it. */
async function cutOffWhileWriting(runId: string, machine: Machine, reply: () => void): Promise<void> {
  const client = await pool().connect();
  try {
    await client.query("BEGIN");
    await client.query(`SELECT FROM "Stream" WHERE id = $1 FOR UPDATE`, [runStream(runId)]);
    reply();
    const waiting = "SELECT pid FROM pg_stat_activity WHERE client_addr = $1 AND wait_event_type = 'Lock'";
    await until("the worker's write", async () => (await column(waiting, machine.address))[0]);
    await machine.plug("down");
  } finally {
    client.release(true);
  }
}

const cutOff: Scene = async (fleet, visits) => {
  const visit = visits[0] as Visit;
  const held: (() => void)[] = [];
  const [source, test] = Object.entries(moduleFiles("a")) as [[string, string], [string, string]];
  const finish: Script = async () => {
    const isLate = held.length === 0;
    await new Promise<void>((resolve) => held.push(resolve));
    return writeAndSubmit({ [test[0]]: test[1], ...(isLate && { [source[0]]: "// Too late.\n" }) });
  };
  const begin = { calls: [{ tool: "write", input: { path: source[0], content: source[1] } }] };
  fleet.play({ planner: planOf("a"), coder: steps(begin, finish) });
  const { url, folder } = await fleet.hostRepository("cut.git");
  const runId = await file(visit, url);
  const late = await until("the coder's second call", () => held[0]);
  const [host] = await hostsOf(runId, "kind = 'code'");
  const machine = fleet.machines.find(({ name }) => name === host) as Machine;
  await cutOffWhileWriting(runId, machine, late);
  const cutAt = Date.now();

  const inTime = await until("another worker to carry on", () => held[1]);
  const seconds = ((Date.now() - cutAt) / 1000).toFixed(1);
  const [heir] = await hostsOf(runId, "kind = 'code'");
  await machine.plug("up");
  const idle = `SELECT id FROM "Worker" WHERE host = $1 AND "seenAt" > now() - interval '3 s' AND holding = '{}'`;
  await until("the worker to come back and give up its work", async () => (await column(idle, host))[0]);
  inTime();
  await merge(visit, runId, folder);
  assert.deepEqual(await column(`SELECT seq FROM "Event" WHERE data::text LIKE '%Too late%'`), []);

  for (const other of fleet.machines) if (other !== machine) await other.remove();
  fleet.play({ planner: planOf("b"), coder });
  const alone = await fleet.hostRepository("after.git");
  await merge(visit, await file(visit, alone.url), alone.folder);
  return `${host} was cut off, and ${heir} carried on its attempt after ${seconds} s. Reconnected, it stored nothing of its own, and then built a brief alone.`;
};

/** In order, since the last one removes machines. */
export const SCENES = [wrongKey, twoWebs, localPath, cutOff];
