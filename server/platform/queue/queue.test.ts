import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { closeDatabase } from "../db/close-database";
import { pool } from "../db/pool";
import { prisma } from "../db/prisma";
import { generateKey, secretKeys } from "../secrets/key";
import { resealSecrets } from "../secrets/reseal-secrets";
import { seal, unseal } from "../secrets/seal";
import { putSecret } from "../secrets/store";
import { joinFleet } from "./join-fleet";
import { consume, enqueue, queue } from "./queues";
import { enqueueWork, wakeJob } from "./wake-jobs";

useDatabase();
const PATIENT = { timeout: 60_000 };

async function addWorkers(...ids: string[]) {
  await pool().query(
    `INSERT INTO "Worker" (id, host, pid, version, "startedAt", "seenAt", "cpuPercent", "rssBytes", "gateSlots")
     SELECT unnest($1::text[]), '', 0, '', now(), now() + interval '1 hour', 0, 0, 1`,
    [ids],
  );
  onTestFinished(async () => void (await prisma().worker.deleteMany()));
}

test("late work that several sweeps find is queued once", async () => {
  const late = { runId: "r", key: "code:a:1", onceInMs: 60_000 };
  enqueueWork([late, late, { ...late, key: "code:b:1" }]);
  await expect.poll(async () => (await queue("work")).count(), PATIENT).toBe(2);
});

test("a job that is woken just before a command ends reaches the queue", async () => {
  await closeDatabase();
  wakeJob("notify-people", {});
  await closeDatabase();
  expect(await (await queue("short")).count()).toBe(1);
});

test("a worker whose first connection to the queue fails connects again, and takes jobs", async () => {
  onTestFinished(vi.unstubAllEnvs);
  await queue("worker-late");
  const url = process.env.DATABASE_URL;
  // It goes away as it is reached, and is back for the next try.
  const failing = createServer((socket) => {
    vi.stubEnv("DATABASE_URL", url);
    socket.destroy();
  });
  await once(failing.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void failing.close());
  vi.stubEnv("DATABASE_URL", `postgres://nobody@127.0.0.1:${failing.address().port}/none`);
  const taken = [];
  const worker = await consume("worker-late", 1, async ({ name }) => void taken.push(name));
  onTestFinished(worker.close);
  enqueue("worker-late", [{ name: "greet", data: {} }]);
  await expect.poll(() => taken).toEqual(["greet"]);
});

test("a rotated key becomes the instance's, and a lost one is replaced only while no worker runs", async () => {
  onTestFinished(vi.unstubAllEnvs);
  const setKeys = (...keys: string[]) => vi.stubEnv("MILLWRIGHT_SECRET_KEY", keys.join());
  const [old, next] = [secretKeys()[0], generateKey()];
  await joinFleet({ mayReplaceKey: false });
  await prisma().redaction.create({ data: { stream: "s", id: "i", sealed: seal("a dummy key") } });
  setKeys(next, old);
  await resealSecrets();
  setKeys(next);
  await joinFleet({ mayReplaceKey: false });
  expect(unseal((await prisma().redaction.findFirstOrThrow()).sealed)).toBe("a dummy key");

  // With no secret stored another key may work, but neither store one nor become the instance's.
  const other = generateKey();
  setKeys(other);
  await joinFleet({ mayReplaceKey: false });
  await expect(putSecret("model-key", "a dummy key")).rejects.toThrow(/not this instance's/);
  setKeys(next);
  await putSecret("model-key", "a dummy key");

  setKeys(other);
  await expect(joinFleet({ mayReplaceKey: false })).rejects.toThrow(/not this instance's/);
  await joinFleet({ mayReplaceKey: true });
  await addWorkers("running");
  setKeys(next);
  await expect(joinFleet({ mayReplaceKey: true })).rejects.toThrow(/not this instance's/);
});
