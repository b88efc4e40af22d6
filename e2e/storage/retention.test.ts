import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { EXPIRED } from "@/server/core/storage/retention";
import { pool } from "@/server/platform/db/pool";
import { homeDir } from "@/server/platform/paths";
import { rebuild } from "@/server/platform/projections/rebuild";
import { applyRetention } from "@/server/storage/apply-retention";
import { readValidationBlob, readValidations } from "@/server/views/read-validations";
import { tidyCopies } from "@/workers/git/tidy-copies";
import { keepHouse } from "@/workers/jobs/upkeep/keep-house";
import { projections, rowsOf } from "../support/database-contents";
import { api, useFactory } from "../support/factory";
import { writeFiles } from "../support/git-fixture";
import { runCli } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();
const daysOn = (days) => ({ now: Date.now() + days * 24 * 3_600_000 });
const NOTHING = { gateOutput: 0, toolOutput: 0, transcripts: 0, checkpoints: 0, attachments: 0 };
const planner = submitPlan([moduleIssue("a")]);
const draft = (text) => call("bash", { command: `echo ${text} > src/a.js; echo PRINTED-$((6*7))` });
const coder = (name) =>
  steps(
    draft(name),
    draft("again"),
    writeAndSubmit({ ...moduleFiles("a"), "src/a.js": `module.exports = "a"; // ${name}\n` }),
  );

async function logsOf(runId) {
  const validations = (await readValidations({ runId })).filter(({ log }) => log);
  const read = async ({ log, number }) => [log, String(await readValidationBlob({ runId, number }))];
  return Object.fromEntries(await Promise.all(validations.map(read)));
}

test("retention takes an ended run's bulk and nothing else, and the run still reads and rebuilds", async () => {
  const repo = await nodeRepo();
  const ended = await factory.run({ repo, roles: { planner, coder: coder("ended") } });
  const { runId } = ended;
  await api.runs.cancel({ runId });
  const live = await factory.run({ repo, roles: { planner, coder: coder("live") } });
  const [before, liveBefore, liveLogs] = await Promise.all([ended.events(), live.events(), logsOf(live.runId)]);
  const [evidence, state] = await Promise.all([api.views.evidence({ runId }), ended.state()]);

  expect(await applyRetention(daysOn(6))).toEqual(NOTHING);
  const replaced = before.find(({ type }) => type === "attempt.checkpointed").data.commit;
  const bundles = (await rowsOf(["Bundle"])).Bundle;
  expect(await applyRetention(daysOn(8))).toEqual({ ...NOTHING, checkpoints: 1 });
  expect((await rowsOf(["Bundle"])).Bundle).toEqual(bundles.filter((row) => JSON.parse(row).commit !== replaced));
  expect(await ended.events()).toEqual(before);

  const { MILLWRIGHT_HOME: home, DATABASE_URL } = process.env;
  const { stdout } = await runCli(["retention", "--tool-output", "1", "--apply"], { home, env: { DATABASE_URL } });
  expect(stdout).toMatch(/Tool output +kept for 1 day +0 removed\nTranscripts +kept for ever/);
  await vi.waitUntil(async () => (await api.storage.retention()).toolOutput === 1, { timeout: 60_000 });
  await applyRetention(daysOn(2));
  expect(JSON.stringify(await ended.events())).not.toContain("PRINTED-42");
  expect(JSON.stringify(await ended.events())).toContain("echo PRINTED");

  await expect(api.storage.saveRetention({ transcripts: 0 })).rejects.toThrow("from 1 to 3,650");
  await api.storage.saveRetention({ gateOutput: 1, transcripts: 1 });
  await Promise.all([applyRetention(daysOn(2)), applyRetention(daysOn(2))]);
  const after = await ended.events();
  const decisions = (events) => events.map((event) => (event.type === "turn" ? event.seq : event));
  expect(decisions(after)).toEqual(decisions(before));
  expect(JSON.stringify(after)).not.toContain("echo PRINTED");
  const step = before.find(({ data }) => data.task?.kind === "code").data.id;
  const { turns } = await api.views.turns({ runId, step });
  expect(new Set(turns.map(({ parts }) => parts[0].text))).toEqual(new Set([EXPIRED]));
  const logs = Object.entries(await logsOf(runId));
  expect(new Set(logs.map(([hash]) => hash in liveLogs))).toEqual(new Set([true, false]));
  for (const [hash, text] of logs) expect(text).toBe(liveLogs[hash] ?? `${EXPIRED}\n`);
  expect([await live.events(), await logsOf(live.runId)]).toEqual([liveBefore, liveLogs]);
  expect(await api.views.evidence({ runId })).toEqual(evidence);
  const { acts } = await api.audit.list({ actorId: "retention" });
  expect(acts.map(({ details }) => details.kind).sort()).toEqual([
    "checkpoints",
    "gateOutput",
    "toolOutput",
    "transcripts",
  ]);
  const projected = await projections();
  await rebuild();
  expect(await projections()).toEqual(projected);

  // With the bare copy dropped as well, Postgres alone must give back the unmerged work.
  vi.stubEnv("MILLWRIGHT_REPOSITORIES_MB", "0");
  await tidyCopies({ busySince: Date.now() + 1_000 });
  vi.unstubAllEnvs();
  expect(readdirSync(join(homeDir(), "repositories"))).toEqual([]);
  const { base: from, commit: to } = state.issues.a.attempts[0].submission;
  expect((await api.views.diff({ runId, from, to })).files).toHaveLength(2);
  await api.runs.approve({ runId: live.runId, commit: (await live.state()).integration.head });
  await live.until(({ status }) => status === "merged");
});

test("a worker's housekeeping drops old passes and cuts the database's log, once an hour", async () => {
  const age = `UPDATE "Pass" SET "createdAt" = now() - interval '31 days' WHERE key = (SELECT min(key) FROM "Pass")`;
  const passes = async () => (await rowsOf(["Pass"])).Pass.length;
  await writeFiles(homeDir(), { housekeeping: null, "postgres/log": Buffer.alloc(11 * 1024 * 1024) });
  const before = await passes();
  for (const _ of ["due", "not due"]) {
    await pool().query(age);
    await keepHouse.run({}, { signal: new AbortController().signal });
    expect(await passes()).toBe(before - 1);
  }
  expect(statSync(join(homeDir(), "postgres/log")).size).toBe(0);
});
