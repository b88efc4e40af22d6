import { expect, test } from "vitest";
import { useDatabase } from "@/e2e/support/database";
import { event } from "@/server/core/run/events";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { runJob } from "@/workers/runtime/run-job";
import { takeLease } from "@/workers/runtime/take-lease";
import { pool } from "../db/pool";
import { putSecret } from "../secrets/store";
import { startRun } from "./change-run";
import { inStream } from "./in-stream";
import { loadRun } from "./load-run";
import { readEvents } from "./read-events";
import { reveal } from "./redact";

useDatabase();

const append = (stream, data, fail = false) =>
  inStream(stream, async (transaction) => {
    transaction.append([{ type: "noted", data }]);
    if (fail) throw new Error("Undone");
  });

test("a sequence has no gaps, whatever fails in between", async () => {
  await Promise.allSettled(Array.from({ length: 30 }, (_, index) => append("gapless", { index }, index % 3 === 0)));
  const events = await readEvents({ stream: "gapless", after: 0 });
  expect(events.map(({ seq }) => seq)).toEqual(Array.from({ length: 20 }, (_, index) => index + 1));
});

test("a known secret and what only looks like one are hidden, and can be replayed exactly", async () => {
  const [secret, dummy] = ["correct-horse-42", `AKIA${"DUMMY".repeat(3)}1`];
  await putSecret("model", secret);
  await append("secrets", { text: `a ${secret} b ${dummy} c \0 postgres://me:hunter22@db/x` });
  const [{ data }] = await readEvents({ stream: "secrets", after: 0 });
  const { rows } = await pool().query(`SELECT sealed FROM "Redaction"`);
  expect(JSON.stringify([data, rows])).not.toMatch(/horse|DUMMY|hunter/);
  expect((await reveal(data, "secrets")).text).toBe(`a ${secret} b ${dummy} c \uFFFD postgres://me:hunter22@db/x`);
  expect(await reveal(data, "another")).toEqual(data);
});

test("a worker whose lease has been taken over is refused", async () => {
  const by = { id: "local", name: "Local" };
  await startRun(
    {
      id: "r",
      projectId: "p",
      title: "t",
      brief: "b",
      branch: "b",
      policy: projectSettingsSchema.parse({}),
      autoSign: false,
      by,
    },
    [],
  );
  const take = (id) => takeLease({ runId: "r", key: "survey" }, { id, holds: () => false });
  // Neither has a heartbeat, so the first one's lease counts as lapsed.
  const [stale, fresh] = [await take("first"), await take("second")];
  const halt = (lease, reason) =>
    runJob(lease, async (job) => void (await job.record([event("run.halted", { reason })]))).ended;
  await halt(stale, "Stale");
  expect((await loadRun("r")).halt).toBeNull();
  await halt(fresh, "Fresh");
  expect((await loadRun("r")).halt).toBe("Fresh");
});
