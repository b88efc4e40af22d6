import { expect, test } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { pool } from "@/server/platform/db/pool";
import { rebuild } from "@/server/platform/projections/rebuild";
import { readRun } from "@/server/runs/read-run";
import { projections, rowsOf, tablesHolding } from "../support/database-contents";
import { api, useFactory } from "../support/factory";
import { git } from "../support/git-fixture";
import { runCli } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { addPerson } from "../support/people";

const factory = useFactory();
/** No escaping changes its middle, so a search for that finds every form. */
const CORE = "Zq8v2LeakedPart";
const SECRET = `p"w\\${CORE}/é!`;
const ARTICLE = { slug: "access", kind: "context", title: "Access", paths: ["."] };

function cli(args, input) {
  const { MILLWRIGHT_HOME: home, DATABASE_URL } = process.env;
  return runCli(args, { home, env: { DATABASE_URL }, input });
}

test("a secret that another process purges is gone from every table, stays gone, and the run still merges", async () => {
  const repo = await nodeRepo();
  const files = moduleFiles("a");
  files["test/a.test.js"] += `console.log(${JSON.stringify(SECRET)});\n`;
  const run = await factory.run({
    repo,
    brief: `# Log in\n\nThe password is ${SECRET}, or {"password":${JSON.stringify(SECRET)}}.`,
    roles: {
      planner: submitPlan([moduleIssue("a", { objective: `Use ${SECRET}` })]),
      coder: steps(call("bash", { command: `echo '${SECRET}'` }), writeAndSubmit(files, `Used ${SECRET}`)),
    },
  });
  const { runId, projectId } = run;
  expect(run.outcome.status).toBe("ready");
  await api.articles.save({ projectId, basedOn: 0, article: { ...ARTICLE, text: `It is ${SECRET}` } });
  const { integration } = await run.state();
  const range = { runId, from: integration.base, to: integration.head };
  expect(JSON.stringify(await api.views.diff(range))).toContain(CORE);
  expect(await tablesHolding(CORE)).toEqual(
    expect.arrayContaining(["Article", "Blob", "Brief", "Event", "Issue", "Pass", "Plan"]),
  );

  const { stdout, stderr, exitCode } = await cli(["purge"], `\uFEFF${SECRET}\r\n`);
  expect([exitCode, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(new RegExp(`The commit ${integration.head} of .* in run ${runId}`));
  expect((await tablesHolding(CORE)).filter((table) => table !== "Bundle")).toEqual([]);
  expect(await git(repo, "show", `${integration.head}:test/a.test.js`)).toContain(CORE);
  const [act] = (await api.audit.list({})).acts;
  expect(act).toMatchObject({ type: "secret.purged", actorName: "Command line" });
  expect(Object.keys(act.details)).toEqual(["places", "tables"]);
  expect(stdout).toContain(`from ${act.details.places} places`);

  // This process's worker kept the run's state from before the purge.
  await api.issues.comment({ runId, issue: "a", text: `Again: ${SECRET} ${JSON.stringify(SECRET)}` });
  expect(JSON.stringify(await api.views.diff(range))).not.toContain(CORE);
  await api.runs.approve({ runId, commit: integration.head });
  await run.until(({ status, work }) => status === "merged" && Object.keys(work).length === 0);
  expect((await readRun(runId)).brief).toContain('The password is [redacted], or {"password":"[redacted]"}.');
  const before = await projections();
  await rebuild();
  expect(await projections()).toEqual(before);
  expect((await tablesHolding(CORE)).filter((table) => table !== "Bundle")).toEqual([]);
  const events = await run.events();
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));

  const kept = await rowsOf(["Event", "secrets"]);
  for (const text of [runId, integration.head.slice(3, 20), "test/a.test.js"])
    await expect(api.storage.purge({ secret: text }), text).rejects.toThrow(/part of the log's structure/);
  expect(await rowsOf(["Event", "secrets"])).toEqual(kept);
});

test("a key that the log kept encrypted behind a mark is purged too, with the text around it", async () => {
  const owner = await addPerson({ role: "owner" });
  const [{ id: projectId }] = await api.projects.list();
  const secret = `ghp_${"a1B2".repeat(9)}:and-its-pin-4711`;
  await api.articles.save({ projectId, basedOn: 0, article: { ...ARTICLE, slug: "key", text: `Use ${secret}` } });
  expect((await rowsOf(["Redaction"])).Redaction).toHaveLength(1);
  expect((await owner.api.storage.purge({ secret })).tables).toEqual({ Event: 1, Article: 1, Redaction: 1 });
  expect(await tablesHolding("and-its-pin")).toEqual([]);
  expect((await rowsOf(["Redaction"])).Redaction).toEqual([]);
  expect(await owner.api.storage.purge({ secret })).toMatchObject({ places: 0, inUse: [] });
});

test("a secret among the arguments is refused, and not printed again", async () => {
  for (const argument of [CORE, `--secret=${CORE}`]) {
    const { exitCode, stdout, stderr } = await cli(["purge", argument]);
    expect(exitCode).not.toBe(0);
    expect(stderr).toContain("shell's history");
    expect(stdout + stderr).not.toContain(CORE);
  }
});

test("the log stays append-only for everything else, and its order even for a purge", async () => {
  const removing = "SET LOCAL millwright.removing_text = 'on';";
  for (const sql of [
    `UPDATE "Event" SET data = '{}'`,
    `${removing} UPDATE "Event" SET seq = seq + 1000000`,
    `${removing} UPDATE "Event" SET type = 'turn'`,
    `${removing} DELETE FROM "Event"`,
    `${removing} TRUNCATE "Event"`,
  ])
    await expect(pool().query(sql), sql).rejects.toThrow("append-only");
});
