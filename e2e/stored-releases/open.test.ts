import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { byRole, call, steps } from "@/demo/scripted-model/by-role";
import { startScriptedModel } from "@/demo/scripted-model/start-scripted-model";
import { EVENT_VERSION } from "@/server/core/work/decider";
import { readConnection } from "@/server/models/connections";
import { closeDatabase } from "@/server/platform/db/close-database";
import { migrate, readMigrations } from "@/server/platform/db/migrate";
import { connect, pool } from "@/server/platform/db/pool";
import { loadOwner } from "@/server/platform/log/load-owner";
import { loadRun } from "@/server/platform/log/load-run";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";
import { PROJECTIONS, rebuild } from "@/server/platform/projections/rebuild";
import { upgradeDatabase } from "@/server/platform/projections/upgrade-database";
import { checkPassword } from "@/server/team/check-password";
import { startWorker } from "@/workers/start-worker";
import { projections } from "../support/database-contents";
import { git, makeRepo, tempDir } from "../support/git-fixture";
import { runCli } from "../support/instance";
import { local as api } from "../support/people";
import { createTestDatabase } from "../support/test-database";
import * as story from "./story";

const RELEASES = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));

/** The database as the release left it, with the rows in the file `more` added. */
async function load(release, more) {
  const read = (name) => readFileSync(join(import.meta.dirname, release, name), "utf8");
  const origin = await makeRepo({});
  await execa("git", ["fast-import", "--quiet"], { cwd: origin, input: read("repository.fast-export") });
  await git(origin, "reset", "--hard", "--quiet");
  const { url, drop } = await createTestDatabase({ migrated: false });
  onTestFinished(() => closeDatabase().finally(drop));
  const client = await connect(url);
  const sql = read("database.sql") + (more ? read(`../${more}`) : "");
  await client.query(sql.replaceAll(story.ORIGIN, origin)).finally(() => client.end());
  Object.assign(process.env, {
    DATABASE_URL: url,
    MILLWRIGHT_HOME: tempDir(),
    MILLWRIGHT_SECRET_KEY: story.SECRET_KEY,
  });
  return { origin, url };
}

async function restore(release, more) {
  const { origin, url } = await load(release, more);
  await upgradeDatabase();
  const { items } = await api.views.runs({});
  return { origin, url, runs: Object.fromEntries(items.map((run) => [run.title.replace("Add ", ""), run])) };
}

function until(runId, status) {
  return waitFor({ stream: runStream(runId) }, async () => {
    const run = await loadRun(runId);
    expect(run.halt).toBeNull();
    return run.status === status ? run : undefined;
  });
}

test.each(RELEASES)("a database of release %s opens, reads, rebuilds and carries on", async (release) => {
  const { origin, runs } = await restore(release);
  const stored = await projections();
  await rebuild();
  expect(await projections()).toEqual(stored);

  expect(story.RUNS.map((key) => runs[key].status)).toEqual([
    "merged",
    "cancelled",
    "needs-human",
    "ready",
    "building",
  ]);
  for (const { id: runId } of Object.values(runs)) {
    for (const { id: step } of Object.values((await api.views.run({ runId })).steps))
      await api.views.turns({ runId, step });
    await api.views.plan({ runId });
  }
  const { id: runId, projectId } = runs.merged;
  expect(JSON.stringify(await api.views.evidence({ runId }))).toContain("merged works");
  expect(await api.lessons.list({ projectId })).toMatchObject([{ text: story.LESSON, status: "approved" }]);
  expect(await api.articles.list({ projectId })).toMatchObject([{ text: story.ARTICLE.text }]);
  expect(await api.agents.read({ name: "pricing" })).toMatchObject({ text: expect.stringContaining("in cents") });
  expect(await checkPassword(story.MEMBER)).toMatchObject({ role: "member" });
  expect((await readConnection("openai-compatible")).access).toMatchObject(story.MODEL_KEY);

  const model = await startScriptedModel(byRole(story.ROLES));
  Object.assign(process.env, model.env());
  const worker = await startWorker();
  try {
    const { branch } = await until(runs.halfway.id, "ready");
    // The reply that wrote this file was recorded before the dump, and is not bought again.
    expect(await git(origin, "show", `${branch}:src/halfway.js`)).toContain("attempt 1");
    expect(model.requests.filter(({ role }) => role === "coder").map(({ step }) => step)).toEqual([1]);
    const { head } = (await loadRun(runs.ready.id)).integration;
    await api.runs.approve({ runId: runs.ready.id, commit: head });
    await until(runs.ready.id, "merged");
    expect(await git(origin, "rev-parse", "main")).toBe(head);
  } finally {
    await model.close();
    await worker.stop();
  }
});

const CHATS_AND_SCRIBE = "chats-and-scribe-0.1.0.sql";

async function select(query) {
  return (await pool().query(query)).rows;
}

/** What pages read, apart from the states, whose fields are free to change. */
function columnsOf(tables) {
  return Promise.all(tables.map((table) => select(`SELECT to_jsonb(t) - 'state' AS row FROM "${table}" t ORDER BY 1`)));
}

test("processes that open a database of 0.1.0 at once leave its rows as they were, under today's names", async () => {
  await load("0.1.0", CHATS_AND_SCRIBE);
  const issues = (candidate, base) =>
    select(
      `SELECT state->'${candidate}' AS candidate, state->'attempts'->0->'${base}' AS base FROM "Issue" ORDER BY key`,
    );
  const oldNames = { RoleAssignments: "Casting", ScribeJob: "Scribing" };
  const stored = [
    await columnsOf(PROJECTIONS.map((table) => oldNames[table] ?? table)),
    await issues("offer", "footing"),
  ];
  expect(stored[1].filter(({ candidate, base }) => candidate && base)).toHaveLength(2);

  await Promise.all([upgradeDatabase(), upgradeDatabase(), upgradeDatabase()]);
  expect([await columnsOf(PROJECTIONS), await issues("candidate", "attemptBase")]).toEqual(stored);
  expect(await select(`SELECT * FROM "PendingRebuild"`)).toEqual([]);
});

/** What a conversation shows once it is the person's turn. */
async function transcript(chatId) {
  const lines = [];
  for await (const { entries, standing } of await api.chats.watch({ chatId })) {
    lines.push(...entries.map(({ kind, text, card }) => `${kind}: ${text ?? card.name}`));
    if (!standing.busy) return lines;
  }
}

test("chats and scribe jobs of 0.1.0 read as they did, and carry on where they were", async () => {
  const { runs } = await restore("0.1.0", CHATS_AND_SCRIBE);
  await api.runs.pause({ runId: runs.halfway.id });
  const chats = Object.fromEntries((await api.chats.list()).map(({ title, id }) => [title, id]));
  const trial = [
    "card: pricing",
    "decision: Running pricing, version 1.",
    "call: write: price.txt",
    expect.any(String),
  ];
  const answers = ["reply: A pen is 150 cents.", "reply: It works."];
  expect(await transcript(chats.Finished)).toEqual([
    "message: Finished",
    ...trial,
    ...answers,
    "message: Thanks",
    expect.stringMatching(/^problem: The key for .* was refused/),
  ]);
  const [refused, halfway] = [1, 2].map((number) => `${runs.ready.projectId}-articles-${number}`);
  expect((await loadOwner(refused)).outcome.problem).toMatch(/^The key for .* was refused/);

  const pricing = steps({ text: "Bought again." }, call("read", { path: "price.txt" }), {
    text: "A pen is 150 cents.",
  });
  const model = await startScriptedModel(byRole({ ...story.ROLES, pricing, builder: { text: "It works." } }));
  Object.assign(process.env, model.env());
  const worker = await startWorker("standing");
  try {
    expect(await transcript(chats.Halfway)).toEqual([
      "message: Halfway",
      ...trial,
      "call: read: price.txt",
      expect.stringMatching(/^result: .*150 cents/s),
      ...answers,
    ]);
    await api.chats.send({ chatId: chats.Finished, text: "Once more" });
    expect((await transcript(chats.Finished)).at(-1)).toBe("reply: It works.");
    expect(JSON.stringify(model.requests.findLast(({ role }) => role === "builder"))).toContain("German");

    const job = await waitFor({ stream: runStream(halfway) }, async () => {
      const now = await loadOwner(halfway);
      return now.outcome ? now : undefined;
    });
    // The call that was cut off settles at its reservation.
    expect([job.outcome, job.meter.estimatedCalls]).toEqual([{ problem: null }, 1]);
  } finally {
    await model.close();
    await worker.stop();
  }
});

test("a backup of 0.1.0 loads into a database that 0.1.0 only started, even without its key", async () => {
  const { url: source } = await load("0.1.0", CHATS_AND_SCRIBE);
  const [home, file] = [tempDir(), join(tempDir(), "backup.dump")];
  expect(await runCli(["backup", file], { home, env: { DATABASE_URL: source } })).toMatchObject({ exitCode: 0 });

  const { url, drop } = await createTestDatabase({ migrated: false });
  onTestFinished(drop);
  await migrate(url, readMigrations().slice(0, 6));
  const client = await connect(url);
  await client
    .query(`INSERT INTO "Errand" (id, name, payload, at) VALUES ('left', 'check-origin', '{}', now())`)
    .finally(() => client.end());
  const there = { home, env: { DATABASE_URL: url } };
  expect(await runCli(["restore", file], there)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("key does not open"),
  });
  expect(JSON.parse((await runCli(["status", "--json"], there)).stdout)).toHaveLength(story.RUNS.length);
});

test("a database or an event from a newer release is refused, and nothing is lost", async () => {
  const { url, runs } = await restore(RELEASES[0]);
  await pool().query(
    `INSERT INTO "Event" (stream, seq, type, version, at, data) VALUES ($1, 1e6, 'run.new', $2, now(), '{}')`,
    [runStream(runs.ready.id), EVENT_VERSION + 1],
  );
  const stored = await projections();
  await expect(api.runs.pause({ runId: runs.ready.id })).rejects.toThrow("from a newer release of Millwright");
  await expect(rebuild()).rejects.toThrow("from a newer release of Millwright");
  expect(await projections()).toEqual(stored);

  await migrate(url, [...readMigrations(), { name: "9999_later", sql: "SELECT", checksum: "later" }]);
  await expect(migrate(url)).rejects.toThrow("Use the version that made it, or a later one");
});
