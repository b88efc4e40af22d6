import { expect, onTestFinished, test } from "vitest";
import { byAttempt, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { untilClosed } from "@/server/platform/db/close-database";
import { pool } from "@/server/platform/db/pool";
import { rebuild } from "@/server/platform/projections/rebuild";
import { addKey } from "@/server/platform/secrets/key";
import { resealSecrets } from "@/server/platform/secrets/reseal-secrets";
import { unseal } from "@/server/platform/secrets/seal";
import { putSecret } from "@/server/platform/secrets/store";
import { readValidations } from "@/server/views/read-validations";
import { projections, tablesHolding } from "../support/database-contents";
import { api, type TestRun, useFactory } from "../support/factory";
import { git, makeRepo } from "../support/git-fixture";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo, testFile } from "../support/node-project";

const factory = useFactory();
const submit = call("submit_work", { summary: "Done." });

async function addProject(files: Record<string, string>, variables: Record<string, string>) {
  const repo = await nodeRepo(files);
  const { projectId } = await api.projects.add({ origin: repo });
  for (const [name, value] of Object.entries(variables)) await api.environments.setSecret({ projectId, name, value });
  return { repo, projectId };
}

/** All that a viewer can read of a run. */
async function shownOf({ runId, state }: TestRun): Promise<string> {
  const { issues, integration } = await state();
  const logs = (await readValidations({ runId })).filter(({ log }) => log);
  const pages = await Promise.all([
    api.runs.events({ runId }),
    api.runs.follow({ runId, after: 0 }),
    api.views.run({ runId }),
    api.views.plan({ runId }),
    api.views.evidence({ runId }),
    api.views.diff({ runId, from: integration.base, to: integration.head }),
    ...Object.keys(issues).map((issue) => api.views.issue({ runId, issue })),
    ...logs.map(({ number }) => api.views.log({ runId, number })),
  ]);
  return JSON.stringify(pages);
}

/** All that the model was sent. */
function sentOf(run: TestRun): string {
  return JSON.stringify(run.requests().map(({ body }) => body));
}

/** As another worker would, this process then reads each run from the log. */
function forgetRuns(): void {
  for (const name of ["runs", "redactors"]) untilClosed(name, () => new Map()).clear();
}

test("a project's variables touch no other project", async () => {
  const region = "ap-south-7";
  await addProject({}, { AWS_REGION: region });
  const repo = await nodeRepo({
    "millwright.yml": `env: { REGION: ${region} }\n${NODE_SETTINGS}`,
    "test/region.test.js": testFile(`runs in ${region}`, `process.env.REGION === "${region}"`),
  });
  const run = await factory.run({
    repo,
    brief: `Deploy to ${region}.`,
    roles: {
      planner: submitPlan([moduleIssue("a", { claims: [`deploy/${region}/**`] })]),
      coder: writeAndSubmit({ ...moduleFiles("a"), [`deploy/${region}/app.txt`]: "on\n" }),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  expect((await run.state()).signed.baseline.alreadyRed).toEqual({});
  expect(await shownOf(run)).not.toContain("[redacted");
  expect(run.requests("planner")[0].prompt).toContain(`Deploy to ${region}.`);
});

test("a project's own variables change no decision, whatever happens to them, and nobody is shown one", async () => {
  const [east, west, late] = ["xx-east-41", "xx-west-42", "added-later-43"];
  const gate = `  - name: zone-${east}\n    run: test "$ZONE" = ${east} && test ${late} = "$(cat later.txt)"\n`;
  const { repo, projectId } = await addProject(
    {
      "millwright.yml": `env: { ZONE: ${east} }\n${NODE_SETTINGS}${gate}`,
      "later.txt": late,
      "src/zones.js": "module.exports = true;\n",
      "test/zones.test.js":
        testFile(`serves ${east}`, "false") +
        testFile(`serves ${west}`, `require("../src/zones.js")`) +
        testFile(`knows ${late}`, "true"),
    },
    { EAST: east, WEST: west, STATUS: "awaiting-signature", FIELD: "defaultBranch" },
  );
  const work = { ...moduleFiles("a"), [`deploy/${east}/app.txt`]: "on\n" };
  const claims = ["src/a.js", "test/a.test.js", "src/zones.js", `deploy/${east}/**`];
  const run = await factory.start({
    repo,
    brief: `Deploy to ${east}.`,
    autoSign: false,
    roles: {
      planner: submitPlan([{ key: `to-${west}`, title: `Deploy to ${east}`, claims }]),
      coder: byAttempt(
        writeAndSubmit({ ...work, "src/zones.js": "module.exports = false;\n" }),
        writeAndSubmit({ "src/zones.js": "module.exports = true;\n" }),
      ),
    },
  });
  const { runId } = run;
  expect((await run.settled()).needs).toMatchObject([{ kind: "sign" }]);

  // A person edits the plan as a page shows it, marks and all.
  const shown = await api.views.plan({ runId });
  await api.plans.edit({ runId, version: 1, draft: { ...shown.plan.draft, summary: "Edited." } });
  await run.until(({ plans, inbox }) => plans.length === 2 && Object.keys(inbox).length > 0);
  await run.settled();
  await api.environments.remove({ projectId, part: "secrets", id: "EAST" });
  await api.environments.setSecret({ projectId, name: "WEST", value: "now-another-44" });
  await api.environments.setSecret({ projectId, name: "LATE", value: late });
  addKey();
  await resealSecrets();
  forgetRuns();
  await api.plans.sign({ runId, version: 2 });

  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
  const { issues, branch } = await run.state();
  expect(issues[`to-${west}`].attempts[0].checks.red).toMatchObject([
    { gate: "test", tests: [expect.stringContaining(`serves ${west}`)] },
  ]);
  expect(await run.show(`deploy/${east}/app.txt`)).toBe("on");
  expect(await git(repo, "log", "--format=%B", branch)).not.toContain(east);
  expect(sentOf(run)).not.toContain(east);
  expect(await tablesHolding(east)).toEqual([]);
  expect((await shownOf(run)).match(new RegExp(`.{0,40}(${east}|${west}|${late})`, "g"))).toBeNull();

  await rebuild();
  const rebuilt = await projections();
  forgetRuns();
  await rebuild();
  expect(await projections()).toEqual(rebuilt);
  expect(await tablesHolding(east)).toEqual([]);
  expect(await api.runs.standing({ runId })).toMatchObject({ status: "ready" });
});

test("no form that printing makes reaches a viewer or a model, nor does a reference's variable", async () => {
  // No escaping changes the ends, so a search for those finds every form.
  const secret = `Qz7HeadOfIt"x\\y' &<é>/+@ 4TailOfItKw9`;
  const borrowed = "Borrowed-Value-77";
  const prints = `const s = process.env.TOKEN;
    console.log(JSON.stringify(JSON.stringify(s)), require("node:util").inspect({ s }), encodeURIComponent(s));
    console.log(String(new URLSearchParams({ s })), Object.assign(new URL("http://me@db/"), { password: s }).href);
    console.log("Basic " + Buffer.from("me:" + s).toString("base64"), s.slice(0, 14) + "...");`;
  const { repo, projectId } = await addProject({}, { TOKEN: secret });
  const other = await api.projects.add({ origin: await makeRepo({ "notes.md": `It is ${borrowed}.\n` }) });
  await api.environments.setSecret({ projectId: other.projectId, name: "THEIRS", value: borrowed });
  await api.environments.setReference({ projectId, name: "other", referenceId: other.projectId });
  const failing = `${prints}\nrequire("node:test")("a works", () => require("node:assert").deepStrictEqual({ s }, {}));\n`;
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([moduleIssue("a")]),
      coder: byAttempt(
        steps(
          call("write", { path: "test/a.test.js", content: failing }),
          call("bash", { command: `node test/a.test.js; printf '%q\\n' "$TOKEN"; cat /reference/other/notes.md` }),
          submit,
        ),
        writeAndSubmit(moduleFiles("a")),
      ),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
  const basic = Buffer.from(`me:${secret}`).toString("base64").slice(8, 24);
  for (const seen of [await shownOf(run), sentOf(run)]) {
    expect(seen).toContain("Basic ");
    for (const part of ["HeadOfIt", "TailOfIt", basic, borrowed]) expect(seen).not.toContain(part);
  }

  await api.storage.purge({ secret });
  const { rows } = await pool().query(`SELECT sealed FROM "Redaction"`);
  const sealed = rows.map((row) => unseal(row.sealed)).join("\n");
  expect(sealed).toContain(borrowed);
  for (const part of ["HeadOfIt", "TailOfIt", basic]) expect(sealed).not.toContain(part);
});

test("a value that a coder reads and writes back is kept, by whichever tool", async () => {
  const password = `pa$$w'rd-\`9\`x`;
  const compose = `db:\n  password: ${password}\n  user: app-user-55\n  port: 5432\n`;
  const names = ["write.yml", "edit.yml", "shell.yml"];
  const { repo } = await addProject(Object.fromEntries(names.map((name) => [name, compose])), {
    PASSWORD: password,
    DB_USER: "app-user-55",
  });
  const writeBack = ({ results: [{ text }] }) => {
    const changed = text.replace("5432", "6543");
    const line = text.split("\n")[1];
    return {
      calls: [
        { tool: "write", input: { path: "write.yml", content: changed } },
        { tool: "edit", input: { path: "edit.yml", oldText: text, newText: changed } },
        { tool: "bash", input: { command: `cat > shell.yml <<EOF\n${changed}EOF` } },
        { tool: "write", input: { path: "copy.yml", content: `${line}\n` } },
        { tool: "write", input: { path: "notes.md", content: "Logs show [redacted] here.\n" } },
      ],
    };
  };
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([{ key: "port", kind: "docs", claims: [...names, "copy.yml", "notes.md"] }]),
      coder: steps(call("read", { path: "write.yml" }), writeBack, submit),
    },
  });
  for (const name of names) expect(await run.show(name), name).toBe(compose.replace("5432", "6543").trim());
  expect(await run.show("copy.yml")).toBe(`  password: ${password}`);
  expect(await run.show("notes.md")).toBe("Logs show [redacted] here.");
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  expect(sentOf(run)).not.toMatch(/rd-`9|app-user-55/);
});

test("the bare word in a value's place goes back, and a model's key gets into no sandbox by its mark", async () => {
  const { repo } = await addProject(
    { "compose.yml": "password: Compose-Pass-66\nport: 1\n" },
    { PASSWORD: "Compose-Pass-66" },
  );
  await putSecret("model-key", "dummy-model-key-88");
  const markIn = (text: string): string => /\[redacted[^\]]*\]/.exec(text)[0];
  const run = await factory.run({
    repo,
    roles: {
      planner: submitPlan([
        { key: "port", kind: "docs", claims: ["compose.yml"], objective: "Not dummy-model-key-88." },
      ]),
      coder: byAttempt(
        steps(
          ({ prompt }) => call("bash", { command: `echo 'Got ${markIn(prompt)}' | tr a-z A-Z` }),
          writeAndSubmit({ "compose.yml": "password: [redacted]\nport: 2\n" }),
        ),
        steps(call("bash", { command: "echo $PASSWORD" }), ({ results: [{ text }] }) =>
          writeAndSubmit({ "compose.yml": `password: ${text}\nport: 2\n` }),
        ),
      ),
    },
  });
  expect(await run.show("compose.yml")).toBe("password: Compose-Pass-66\nport: 2");
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 2 }] });
  expect(run.requests("coder")[1].results[0].text).toContain("GOT [REDACTED");
});

test("marks tell nobody how a model's key goes on, and put it in no command or name", async () => {
  const [start, key] = ["dummy-api03-", "dummy-api03-Kq7Zr2Lm9Xw4"];
  const guesses = `${start}J... ${start}K...`;
  const { repo } = await addProject({}, { TOKEN: "dummy_live_Pv5Nc8Hd" });
  await putSecret("another-model-key", key);
  const run = await factory.start({
    repo,
    autoSign: false,
    brief: `Is it one of ${guesses}? Not ${key}.`,
    roles: { planner: submitPlan([moduleIssue("a", { objective: `Not ${key}.` })]) },
  });
  const { runId } = run;
  await run.settled();
  expect(run.requests("planner")[0].prompt).toContain(`${guesses}? Not [redacted:m`);
  await expect(api.views.issue({ runId, issue: "dummy_live_P..." })).rejects.toThrow("dummy_live_P...");

  const { draft } = (await api.views.plan({ runId })).plan;
  const [issue] = draft.issues;
  const mark = issue.objective.slice("Not ".length, -1);
  const echo = `echo ${mark}`;
  const settings = [
    { setup: echo },
    { prepare: echo },
    { env: { KEY: mark } },
    { services: [{ name: "a", run: echo }] },
  ];
  for (const change of [{ issues: [{ ...issue, key: mark }] }, ...settings])
    await expect(api.plans.edit({ runId, version: 1, draft: { ...draft, ...change } })).rejects.toThrow("credentials");
  await api.plans.edit({ runId, version: 1, draft: { ...draft, summary: `Not ${mark}.` } });
  expect((await run.state()).plans).toHaveLength(2);
});

test("a person's own agent gets marks too, and may write them back", async () => {
  await api.harnesses.save({ role: "coder", harness: { kind: "attended" } });
  onTestFinished(() => api.harnesses.save({ role: "coder", harness: null }));
  const { repo } = await addProject({ "a.yml": "key: Attended$Value-22\nport: 1\n" }, { KEY: "Attended$Value-22" });
  const planner = submitPlan([{ key: "port", kind: "docs", claims: ["a.yml"], objective: "Keep Attended$Value-22." }]);
  const run = await factory.start({ repo, roles: { planner } });
  const { runId } = run;
  let work = null;
  while (!work) ({ work } = await api.attended.take({ runId, context: "mine" }));
  const use = (tool, input) => api.attended.useTool({ runId, lease: Number(work.id.split("/")[1]), tool, input });
  const { output } = await use("read", { path: "a.yml" });
  await use("bash", { command: `cat > a.yml <<EOF\n${output.replace("port: 1", "port: 2")}EOF` });
  await use("submit_work", { summary: "Kept Attended$Value-22, which I know from my own checkout." });
  expect((await run.settled()).status).toBe("ready");
  expect(await run.show("a.yml")).toBe("key: Attended$Value-22\nport: 2");
  expect(JSON.stringify([work, output])).not.toContain("Value-22");
  expect(await tablesHolding("Attended$Value-22")).toEqual([]);
});

test("text that is copied or saved again with its marks means what it did", async () => {
  const value = "Saved-Again-33";
  const { repo, projectId } = await addProject({ [`${value}/old.txt`]: "old\n" }, { FOLDER: value });
  const article = { slug: "where", kind: "context", title: "Where", paths: [`${value}/**`], text: `Work in ${value}.` };
  await api.articles.save({ projectId, basedOn: 0, article });
  const [{ state: stored }] = (await pool().query(`SELECT state FROM "Article" WHERE "projectId" = $1`, [projectId]))
    .rows;
  expect(JSON.stringify(stored)).not.toContain(value);
  await api.articles.save({
    projectId,
    basedOn: 1,
    article: { ...article, paths: stored.paths, text: `${stored.text} Go.` },
  });

  const markAfter = (words: string, prompt: string): string => prompt.split(words)[1].split(".")[0];
  const run = await factory.run({
    repo,
    brief: `Add a file.\n\n${stored.text}`,
    roles: {
      planner: ({ prompt }) =>
        submitPlan([{ key: "add", kind: "docs", claims: [`${markAfter("Work in ", prompt)}/**`] }]),
      coder: ({ prompt }) => writeAndSubmit({ [`${markAfter("Work in ", prompt)}/new.txt`]: "new\n" }),
    },
  });
  expect(run.outcome).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  expect(await run.show(`${value}/new.txt`)).toBe("new");
});

test("tests whose names have lost a secret for good are neither lost nor newly red", async () => {
  const secret = "Purged-Name-11";
  const repo = await nodeRepo({
    "test/names.test.js": testFile(`green ${secret}`, "true") + testFile(`red ${secret}`, "false"),
  });
  const roles = { planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) };
  const run = await factory.start({ repo, roles, autoSign: false });
  await run.settled();
  await api.storage.purge({ secret });
  await api.plans.sign({ runId: run.runId, version: 1 });
  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  expect(await tablesHolding(secret)).toEqual([]);
});
