import { readFile } from "node:fs/promises";
import { join } from "node:path";
import pg from "pg";
import { expect, test } from "vitest";
import { byAttempt, byRole, call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { PROJECTIONS } from "@/server/platform/projections/rebuild";
import { commitFiles, git, tempDir } from "../support/git-fixture";
import { spawnCli } from "../support/instance";
import { moduleFiles, moduleIssue, NODE_SETTINGS, nodeRepo } from "../support/node-project";
import { briefFile, homeWithModel } from "../support/run-brief";
import { serveDuringTest } from "../support/sandbox-fixture";
import { askUntil, withNote } from "../support/scripted-parts";

const planner = submitPlan([moduleIssue("a")]);

async function query(url, ...statements) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(`${statements.join(";")}; SELECT`).finally(() => client.end())).map(({ rows }) => rows);
}

test("bad input gets one message that names the cause, and leaves nothing behind", async () => {
  const { home } = await homeWithModel(byRole({}));
  const [repo, brief] = await Promise.all([nodeRepo(), briefFile()]);
  const cases = [
    [{ repo: "/no/such/place" }, /\/no\/such\/place/],
    [{ repo: tempDir() }, /not a git repository/i],
    [{ brief: await briefFile("\uFEFF \r\n") }, /\.md is empty/],
    [{ brief: "/no/brief.md" }, /brief\.md is not a file/],
    [{ repo: await nodeRepo({ "millwright.yml": "gates: [\n" }) }, /millwright\.yml/],
    [{ env: { MILLWRIGHT_MODEL: "", ANTHROPIC_API_KEY: "" } }, /No model is set/],
    [
      { env: { MILLWRIGHT_MODEL: "anthropic:scripted-old" } },
      /is retired\. These exist, nearest first: anthropic:scripted,/,
    ],
    [{ env: { ANTHROPIC_API_KEY: "" } }, /ANTHROPIC_API_KEY/],
  ];
  for (const [given, message] of cases) {
    const { exitCode, stdout, stderr } = await home.run(
      ["run", "--repo", given.repo ?? repo, "--brief", given.brief ?? brief, "--yes", "--json"],
      given,
    );
    expect({ exitCode, stdout, stderr }).toEqual({ exitCode: 1, stdout: "", stderr: expect.stringMatching(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect((await query(home.env.DATABASE_URL, `SELECT count(*)::int FROM "Event"`))[0]).toEqual([{ count: 0 }]);

  const wrong = await home.run(["run", "--repo", repo, "--brief", brief, "--yes", "--json"], {
    env: { ANTHROPIC_API_KEY: "a-wrong-key-123" },
  });
  expect([wrong.exitCode, JSON.parse(wrong.stdout).status]).toEqual([1, "failed"]);
  expect(wrong.stderr).toMatch(/key/);
  expect(await git(repo, "branch", "--format=%(refname:short)")).toBe("main");
});

test("after a kill, resume carries on from the checkpoint on an empty disk, with the same pick, and buys no recorded reply again", async () => {
  const dummy = `sk-ant-${"dummy0".repeat(5)}`;
  const write = { calls: writeAndSubmit(moduleFiles("a")).calls.slice(0, -1), text: `Not ${dummy}.` };
  const finish = async () => {
    child.kill("SIGKILL");
    await child;
    return call("submit_work", { summary: "Done." });
  };
  const { model, home, events } = await homeWithModel(byRole({ planner, coder: steps(write, finish) }));
  const repo = await nodeRepo();
  const unset = { ...model.env("mistral"), MILLWRIGHT_MODEL: "" };
  // A new pick would be of Anthropic, whose key only the second process has.
  const first = { ...home, env: { ...home.env, ...unset, ANTHROPIC_API_KEY: "" } };
  const { child } = await spawnCli(["run", "--repo", repo, "--brief", await briefFile(), "--yes"], first);
  await child;

  const elsewhere = tempDir();
  const key = await readFile(join(home.home, "secret-key"), "utf8");
  const resumed = await home.run(["resume", "--json"], {
    home: elsewhere,
    env: { ...unset, MILLWRIGHT_SECRET_KEY: key },
  });
  expect(resumed.exitCode, resumed.stderr).toBe(0);
  const { runId, branch, issues } = JSON.parse(resumed.stdout);
  expect(issues).toEqual([{ key: "a", status: "merged", attempts: 1, reason: null }]);
  expect(await git(repo, "show", `${branch}:src/a.js`)).toContain('"a"');
  const coder = model.requests.filter(({ role }) => role === "coder");
  expect(coder.map(({ step }) => step)).toEqual([0, 1, 1]);
  expect(coder[2].body).toEqual(coder[1].body);
  expect(new Set(model.requests.map(({ provider }) => provider))).toEqual(new Set(["mistral"]));

  const log = await events(runId);
  expect(log.map(({ seq }) => seq)).toEqual(log.map((_, index) => index + 1));
  expect(log.filter(({ data }) => data.estimated)).toHaveLength(1);
  expect(JSON.stringify(log)).not.toContain(dummy);
  expect(await home.run(["resume", "--json"])).toMatchObject({ exitCode: 0, stdout: "" });
});

test("a person answers, signs, mends, waives, approves and follows up by command; rebuild then gives the same tables", async () => {
  const broken = {
    calls: [
      ...writeAndSubmit({ ...moduleFiles("a"), "src/a.js": "" }).calls.slice(0, -1),
      ...call("give_up", { reason: "Lost." }).calls,
    ],
  };
  const reviewer = call("submit_review", {
    findings: [{ severity: "S3", summary: "Terse.\u001b[2J", file: "src/a.js" }],
  });
  const asking = askUntil("Long", { question: "Which name?", choices: ["Short", "Long"] }, planner);
  const { home, model } = await homeWithModel(byRole({ planner: asking, coder: broken, reviewer }));
  const repo = await nodeRepo();
  const filed = await home.run(
    ["run", "--repo", ".", "--brief", await briefFile("\uFEFF\r\n# Add a\r\n\r\nPlease.\r\n"), "--json"],
    { cwd: repo },
  );
  const { runId, ...first } = JSON.parse(filed.stdout);
  expect([filed.exitCode, first]).toMatchObject([2, { status: "needs-human", title: "Add a", branch: null }]);
  expect(filed.stderr).toContain(`2. Long\n  $ millwright answer ${runId} NUMBER_OR_TEXT --question Q1`);
  expect((await home.run(["answer", runId, "2", "--question", "Q1"])).stdout).toContain("Sign the plan");
  expect((await home.run(["plan", runId])).stdout).toContain("src/a.js");
  expect(await home.run(["sign", runId])).toMatchObject({
    exitCode: 2,
    stdout: expect.stringContaining("The coder gave up: Lost."),
  });

  expect(await home.run(["checkout", runId, "a"], { cwd: repo })).toMatchObject({ exitCode: 0 });
  const branch = await git(repo, "branch", "--show-current");
  await commitFiles(repo, { "src/a.js": 'module.exports = "a";\n' });
  await git(repo, "switch", "main");
  expect(await home.run(["mend", runId, "a", "--branch", "typo"])).toMatchObject({
    exitCode: 2,
    stdout: expect.stringContaining("no branch typo"),
  });
  const mended = await home.run(["mend", runId, "a", "--branch", branch]);
  expect(mended).toMatchObject({ exitCode: 2, stdout: expect.stringContaining("F1: Terse.") });
  expect(mended.stdout + mended.stderr).not.toContain("\u001b");
  expect(await home.run(["approve", runId])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("F1 is open"),
  });
  expect(await home.run(["waive", runId, "F1", "--reason", "Fine."])).toMatchObject({ exitCode: 0 });
  expect(await home.run(["revoke", runId, "F1"])).toMatchObject({ exitCode: 2 });
  const { stderr: hint } = await home.run(["evidence", runId]);
  const [approve, head] = hint.match(/approve \w+ --commit (\w{12}) --findings F1 --waive/);
  expect((await home.run(["inbox"])).stdout).toContain(`$ millwright ${approve}`);
  expect(await home.run([...approve.split(" "), "Still fine."])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining(`Waived F1. Approved ${head}`),
    stdout: expect.stringContaining("merged into the default branch"),
  });
  expect(await git(repo, "show", "main:test/a.test.js")).toContain("a works");

  const url = home.env.DATABASE_URL;
  const dump = () =>
    query(url, ...PROJECTIONS.map((table) => `SELECT to_jsonb(t) AS row FROM "${table}" t ORDER BY to_jsonb(t)::text`));
  const before = await dump();
  await query(url, ...PROJECTIONS.map((table) => `DELETE FROM "${table}"`));
  expect(await home.run(["rebuild"])).toMatchObject({ exitCode: 0 });
  expect(await dump()).toEqual(before);
  expect((await home.run(["status"])).stdout).toMatch(/merged +1\/1 +Add a/);
  await expect(query(url, `DELETE FROM "Event"`)).rejects.toThrow(/append-only/);

  expect((await home.run(["follow-up", runId, "Now add b"])).stdout).toContain("The planner has a question");
  expect(model.requests.at(-1).prompt).toMatch(
    new RegExp(`Now add b.*Background.*${head}.*src/a.js.*"Which name\\?"\\): Long.*Still fine`, "s"),
  );
});

test("a person allows a host, asks for changes at a line and of an issue, and follows up from a file", async () => {
  const host = await serveDuringTest((_, response) => response.end("here"));
  const coder = byAttempt(withNote("one"), withNote("two"), withNote("three"));
  const { home, model } = await homeWithModel(byRole({ planner, coder }));
  const repo = await nodeRepo({ "millwright.yml": `setup: curl -fsS http://${host}/tool\n${NODE_SETTINGS}` });
  const file = async (...more) => home.run(["run", "--repo", repo, "--brief", await briefFile(), "--json", ...more]);
  const lastToCoder = () => JSON.stringify(model.requests.findLast(({ role }) => role === "coder").body);

  const filed = await file("--yes");
  const { runId } = JSON.parse(filed.stdout);
  expect(filed.stderr).toContain(`$ millwright allow-host ${runId} ${host}`);
  expect(await home.run(["allow-host", runId, host])).toMatchObject({ exitCode: 0 });

  const request = (...args) => home.run(["request-changes", runId, ...args]);
  expect(await request("Count on.", "--file", "src/a.js", "--line", "1")).toMatchObject({ exitCode: 0 });
  expect(lastToCoder()).toContain("src/a.js:1: Count on.");
  expect(await request("Once more.", "--issue", "a")).toMatchObject({ exitCode: 0 });
  expect(lastToCoder()).toContain("Once more.");
  expect(await request("Lost.", "--issue", "typo")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/typo/),
  });
  expect(await request("Lost.", "--line", "1")).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/--file/) });

  expect(await file("--follows", runId)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/merged/) });
  expect(await home.run(["approve", runId])).toMatchObject({ exitCode: 0 });
  expect(await git(repo, "show", "main:src/a.js")).toContain("three");
  await file("--follows", runId);
  expect(model.requests.at(-1).prompt).toMatch(/Background.*Count on\./s);
});
