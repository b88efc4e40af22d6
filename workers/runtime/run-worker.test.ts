import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { useDatabase } from "@/e2e/support/database";
import { MillwrightError } from "@/server/core/errors";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { pool } from "@/server/platform/db/pool";
import { startRun } from "@/server/platform/log/change-run";
import { loadRun } from "@/server/platform/log/load-run";
import { cancelJob } from "@/server/platform/log/watch";
import { awaitJob } from "@/server/platform/queue/await-job";
import { pickWorker } from "@/server/platform/queue/leases";
import { CLOSE_MS, queue } from "@/server/platform/queue/queues";
import { wakeJob } from "@/server/platform/queue/wake-jobs";
import { defineJob } from "./define-job";
import { runWorker } from "./run-worker";
import { MAX_AWAITED_JOBS } from "./serve-short-jobs";

useDatabase();
const PATIENT = { timeout: 60_000 };
const NO_PAYLOAD = z.object({});

async function workerWith(short, duty = "standing") {
  const worker = await runWorker({ leased: {}, short }, duty);
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= worker.stop());
  onTestFinished(stop);
  return { stop };
}

/** A worker that has died, though its heartbeat is the latest. */
async function deadWorker() {
  const id = randomUUID();
  await pool().query(
    `INSERT INTO "Worker" (id, host, pid, version, "startedAt", "seenAt", "cpuPercent", "rssBytes", "gateSlots")
     VALUES ($1, '', 0, '', now(), now() + interval '1 hour', 0, 0, 1)`,
    [id],
  );
  const forget = async () => void (await pool().query(`DELETE FROM "Worker" WHERE id = $1`, [id]));
  onTestFinished(forget);
  return { id, forget };
}

const echo = defineJob({ payload: z.object({ text: z.string() }), run: async ({ text }) => text });
const failing = (obstacle) => ({
  payload: NO_PAYLOAD,
  run: vi.fn(() => Promise.reject(new MillwrightError("not-found", "No folder."))),
  obstacle: async () => obstacle,
});

test("an awaited job gives its result as it is, and refuses a wrong payload or an instance without workers", async () => {
  await expect(awaitJob("echo", { text: "a" })).rejects.toThrow(/No worker is running/);
  await workerWith({ echo });
  expect(await awaitJob("echo", { text: "a\0\ud800" })).toBe("a\0\ud800");
  await expect(awaitJob("echo", { text: 1 })).rejects.toThrow(/"echo" has a wrong payload.*text/s);
});

test("neither a payload nor an answer stays in the queue, and a worker's queue goes with it", async () => {
  const rowsWith = async (pattern) => {
    const tables = await pool().query("SELECT tablename FROM pg_tables WHERE schemaname = 'bullmq'");
    const each = tables.rows.map(({ tablename }) => `SELECT t::text FROM bullmq.${tablename} t WHERE t::text LIKE $1`);
    return (await pool().query(each.join(" UNION ALL "), [pattern])).rows;
  };
  const { stop } = await workerWith({ echo });
  await awaitJob("echo", { text: "private words" });
  expect(await rowsWith("%private words%")).toEqual([]);
  expect(await rowsWith("%worker-%")).not.toEqual([]);
  await stop();
  expect(await rowsWith("%worker-%")).toEqual([]);
});

test("a job goes on from a worker that declines it, and a refusal stands once all have", async () => {
  const [first, second] = [failing("It cannot see the folder."), failing("Nor can this one.")];
  await Promise.all([workerWith({ look: first }), workerWith({ look: second })]);
  await expect(awaitJob("look", {})).rejects.toMatchObject({ code: "not-found", message: "No folder." });
  expect([first.run.mock.calls.length, second.run.mock.calls.length]).toEqual([1, 1]);

  await workerWith({ look: { payload: NO_PAYLOAD, run: async () => "seen" } });
  expect(await awaitJob("look", {})).toBe("seen");
});

test("a failure that is not the worker's own is not tried elsewhere", async () => {
  const look = failing(null);
  await Promise.all([workerWith({ look }), workerWith({ look })]);
  await expect(awaitJob("look", {})).rejects.toThrow("No folder.");
  expect(look.run).toHaveBeenCalledOnce();
});

test("a job that a silent worker leaves waiting goes to another", async () => {
  await Promise.all([deadWorker(), workerWith({ echo })]);
  expect(await awaitJob("echo", { text: "a" })).toBe("a");
});

test("a job whose only worker dies waits for the next", async () => {
  const { id, forget } = await deadWorker();
  const answered = awaitJob("echo", { text: "a" });
  await expect.poll(async () => (await queue(`worker-${id}`)).count(), PATIENT).toBe(1);
  await forget();
  await workerWith({ echo });
  expect(await answered).toBe("a");
});

test("a job stops when it is cancelled, also once it has answered, and when its worker stops", async () => {
  const reasons = [];
  const serve = defineJob({
    payload: NO_PAYLOAD,
    async run(_, { signal, keepRunning }) {
      keepRunning(once(signal, "abort").then(() => reasons.push(signal.reason.message)));
    },
  });
  const { stop } = await workerWith({ serve });
  await Promise.all([awaitJob("serve", {}, { id: "one" }), awaitJob("serve", {}, { id: "two" })]);
  await cancelJob("one");
  await expect.poll(() => reasons, PATIENT).toEqual(["It was stopped."]);
  await stop();
  expect(reasons).toEqual(["It was stopped.", "The worker stopped. Try again."]);
});

test("a job that waits behind others never begins once it is cancelled, and goes elsewhere if its worker stops", async () => {
  const begun = [];
  const hold = defineJob({
    payload: z.object({ id: z.string() }),
    async run({ id }, { signal }) {
      begun.push(id);
      await once(signal, "abort");
    },
  });
  const ask = (id) => awaitJob("hold", { id }, { id }).catch((error) => error.message);
  const { stop } = await workerWith({ hold });
  const own = await queue(`worker-${await pickWorker([])}`);
  const held = Array.from({ length: MAX_AWAITED_JOBS }, (_, index) => ask(`held ${index}`));
  await expect.poll(() => begun.length, PATIENT).toBe(MAX_AWAITED_JOBS);

  const cancelled = ask("cancelled");
  await expect.poll(() => own.getActiveCount(), PATIENT).toBe(MAX_AWAITED_JOBS + 1);
  await cancelJob("cancelled");
  await cancelJob("held 0");
  expect(await cancelled).toBe("It was stopped.");

  held.push(ask("last to begin"));
  await expect.poll(() => begun.at(-1), PATIENT).toBe("last to begin");
  const left = ask("left");
  await expect.poll(() => own.getActiveCount(), PATIENT).toBe(MAX_AWAITED_JOBS + 1);
  await stop();
  await workerWith({ hold: { ...hold, run: async () => "elsewhere" } });
  expect(await left).toBe("elsewhere");
  expect(begun.slice(MAX_AWAITED_JOBS)).toEqual(["last to begin"]);
  await Promise.all(held);
});

test("a woken job reaches a worker whose duty it is", async () => {
  const [byCommand, byStanding] = [vi.fn(), vi.fn()];
  const paid = (run) => ({ paid: { payload: NO_PAYLOAD, schedule: { standingOnly: true }, run: async () => run() } });
  await Promise.all([workerWith(paid(byCommand), "command"), workerWith(paid(byStanding))]);
  for (let count = 0; count < 10; count++) wakeJob("paid", {});
  await expect.poll(() => byStanding.mock.calls.length, PATIENT).toBe(10);
  expect(byCommand).not.toHaveBeenCalled();
});

test("schedules outlast a failure and a lost queue, and a worker for answers keeps none", async () => {
  const runs = { shared: 0, own: 0, last: 0, unwanted: 0 };
  const counted = (name, schedule) => ({
    payload: NO_PAYLOAD,
    schedule,
    async run() {
      if (++runs[name] === 1) throw new Error("The first try fails.");
    },
  });
  const { stop } = await workerWith({
    shared: counted("shared", { everySeconds: 0.1 }),
    own: counted("own", { everySeconds: 0.1, onEachWorker: true }),
    last: counted("last", { atStop: true, onEachWorker: true }),
  });
  await workerWith({ unwanted: counted("unwanted", { everySeconds: 0.1, onEachWorker: true }) }, "answers");
  await (await queue("short")).obliterate({ force: true });
  const before = runs.shared;
  await expect.poll(() => Math.min(runs.shared - before, runs.own), PATIENT).toBeGreaterThan(2);
  expect(runs.last).toBe(0);
  await stop();
  expect(runs).toMatchObject({ last: 1, unwanted: 0 });
});

test("a worker that stops while it takes a lease waits for that work, and hands it back", async () => {
  const policy = projectSettingsSchema.parse({});
  const by = { id: "local", name: "Local" };
  await startRun({ id: "r", projectId: "p", title: "t", brief: "b", branch: "b", policy, autoSign: false, by }, []);
  const work = await queue("work");
  await expect.poll(() => work.count(), PATIENT).toBe(1);
  // Release 0.1.0 left jobs of this form in the queue.
  expect((await work.getWaiting())[0]).toMatchObject({ name: "work", data: { runId: "r", key: "survey" } });

  const locker = await pool().connect();
  await locker.query(`BEGIN; SELECT FROM "Stream" FOR UPDATE`);
  const survey = { payload: NO_PAYLOAD, run: (job) => sleep(CLOSE_MS + 500).then(() => job.record([])) };
  const worker = await runWorker({ leased: { survey }, short: {}, leasedObstacle: async () => null }, "standing");
  const blocked = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await expect.poll(async () => (await pool().query(blocked)).rowCount, PATIENT).toBe(1);
  const stopped = worker.stop();
  await locker.query("ROLLBACK").finally(() => locker.release());
  await stopped;
  expect((await loadRun("r")).work.survey).toMatchObject({ lease: null, delay: { reason: "Its worker stopped." } });
});

test("woken jobs that hang, as the syncs of many projects do when their forge is down, hold up no other", async () => {
  const hang = { payload: NO_PAYLOAD, run: (_, { signal }) => once(signal, "abort") };
  const notify = { payload: NO_PAYLOAD, run: vi.fn(async () => {}) };
  await workerWith({ hang, notify });
  for (let project = 0; project < 40; project++) wakeJob("hang", {});
  const short = await queue("short");
  await expect.poll(() => short.getActiveCount(), PATIENT).toBe(40);
  wakeJob("notify", {});
  await expect.poll(() => notify.run.mock.calls.length, PATIENT).toBe(1);
});
