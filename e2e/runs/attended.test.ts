import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { describeNext } from "@/cli/work/describe-work";
import { takeNext } from "@/cli/work/take-next";
import { call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { pool } from "@/server/platform/db/pool";
import { packageRoot } from "@/server/platform/paths";
import { rebuild } from "@/server/platform/projections/rebuild";
import { api, useFactory } from "../support/factory";
import { git } from "../support/git-fixture";
import { cleanEnvironment, createHome, runCli } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";
import { addPerson } from "../support/people";

const factory = useFactory();
const plan = submitPlan([moduleIssue("a")]);
const holding = ({ id }) => ({ runId: id.split("/")[0], lease: Number(id.split("/")[1]) });

beforeAll(() => api.harnesses.save({ role: "coder", harness: { kind: "attended" } }));

test("an MCP client takes a whole brief to ready, on a server with no model and no key", async () => {
  const home = await createHome();
  onTestFinished(home.remove);
  expect((await home.run(["harness", "Attended"])).stdout).toContain("reviewer\tattended");
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [join(packageRoot(), "dist/millwright.js"), "work", "mcp", "--yes"],
      env: { ...cleanEnvironment(), ...home.env, HOME: home.home, MILLWRIGHT_HOME: home.home },
    }),
  );
  onTestFinished(() => client.close());
  const ask = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
  const { messages } = await client.getPrompt({ name: "build", arguments: { brief: "Add a." } });
  for (const { name } of (await client.listTools()).tools) expect(messages[0].content.text).toContain(`\`${name}\``);

  const repo = await nodeRepo();
  const runId = (await ask("file_brief", { repo, brief: "Add a." })).split(" ").at(-1);
  async function next(filter = {}) {
    const text = await ask("next_work", { runId, ...filter });
    return text.startsWith("No work is free") ? next(filter) : { text, work: /^Work (\S+):/.exec(text)?.[1] };
  }
  async function finish(filter, input, files = {}) {
    const { text, work } = await next(filter);
    for (const [path, content] of Object.entries(files))
      await ask("use_tool", { work, tool: "write", input: { path, content } });
    expect(await ask("submit", { work, input })).toBe("Received. This work is finished.");
    return text;
  }

  const planning = await next();
  expect(planning.text).toContain("you are the planner");
  expect(await ask("submit", { work: planning.work, input: { summary: "None." } })).toContain(
    "Invalid arguments for submit_plan",
  );
  await ask("submit", { work: planning.work, input: plan.calls[0].input });
  expect((await next()).text).toMatch(/another context.*\n- role plan-reviewer/);
  await finish({ role: "plan-reviewer", context: "first" }, { findings: [] });

  const broken = { ...moduleFiles("a"), "src/a.js": 'module.exports = "wrong";\n' };
  expect(await finish({ role: "coder" }, { summary: "All tests pass." }, broken)).toContain(
    "Build a as the brief describes it.",
  );
  const fix = await next({ role: "coder" });
  expect(fix.text).toContain('The gate "test" is red');
  expect(JSON.parse(await ask("verdict", { runId })).issues).toMatchObject([
    { attempts: 2, lastFailure: expect.stringContaining("a works") },
  ]);
  await ask("use_tool", { work: fix.work, tool: "edit", input: { path: "src/a.js", oldText: "wrong", newText: "a" } });
  await ask("submit", { work: fix.work, input: { summary: "CODER'S WORDS" } });
  expect(await finish({ role: "reviewer", context: "second" }, { findings: [] })).not.toContain("CODER'S WORDS");

  expect((await next()).text).toContain("is ready");
  const { branch } = JSON.parse(await ask("verdict", { runId }));
  expect(await git(repo, "show", `${branch}:src/a.js`)).toBe('module.exports = "a";');
});

test("an abandoned lease returns to the queue with its work, and its old holder is refused", async () => {
  const { runId, ...run } = await factory.start({ repo: await nodeRepo(), roles: { planner: plan } });
  const [ada, bob] = await Promise.all([addPerson({ role: "maintainer" }), addPerson({ role: "maintainer" })]);
  await expect
    .poll(() => api.attended.list({}), { timeout: 60_000 })
    .toMatchObject([{ runId, role: "coder", holder: null }]);
  const both = await Promise.all(
    [ada, bob].map((each) => each.api.attended.take({ runId, context: "main", waitSeconds: 0 })),
  );
  const [{ work: won }, ...others] = both.filter(({ work }) => work);
  expect(others).toEqual([]);
  await expect(api.attended.read(holding(won))).rejects.toThrow(/holds that work/);
  await api.attended.release(holding(won));

  const first = holding((await ada.api.attended.take({ runId, context: "main", leaseMinutes: 0.001 })).work);
  const dummyKey = `// ghp_${"a1B2".repeat(9)}\n`;
  await ada.api.attended.useTool({ ...first, tool: "write", input: { path: "src/a.js", content: dummyKey } });
  await api.runs.pause({ runId });
  await api.runs.resume({ runId });
  const second = holding((await bob.api.attended.take({ runId, context: "main" })).work);
  await expect(ada.api.attended.useTool({ ...first, input: { summary: "Mine." } })).rejects.toThrow(
    /back to the queue/,
  );
  await api.issues.message({ runId, issue: "a", text: "Mind the gap." });
  const answer = await bob.api.attended.useTool({ ...second, tool: "read", input: { path: "src/a.js" } });
  expect(answer).toMatchObject({
    output: expect.stringContaining(dummyKey.trim()),
    messages: [expect.stringContaining("Mind the gap.")],
  });
  const again = await bob.api.attended.useTool({ ...second, tool: "read", input: { path: "src/a.js" } });
  expect(again.messages, "a message is passed on once").toEqual([]);
  expect((await run.state()).issues.a.attempts).toHaveLength(1);

  const acts = async () =>
    (await pool().query(`SELECT * FROM "Act" WHERE type LIKE 'attended.%' ORDER BY stream, seq`)).rows;
  const before = await acts();
  await rebuild();
  expect([before.length, await acts()]).toEqual([4, before]);
});

test("work that asks a question ends, and comes back with the answer", async () => {
  const run = await factory.run({ repo: await nodeRepo(), roles: { planner: plan }, autoSign: false });
  const { runId } = run;
  await api.plans.sign({ runId, version: 1 });
  const take = () => api.attended.take({ runId, context: "main" });
  await api.attended.useTool({ ...holding((await take()).work), tool: "ask", input: { question: "Which name?" } });
  expect(describeNext(await take())).toMatch(/^Stop.*Which name\?.*answer \w+ "..." --question Q1/s);
  const unnamed = {
    attended: { take: { mutate: api.attended.take } },
    views: { inbox: { query: api.views.inbox }, offers: { query: api.views.offers } },
  };
  expect(describeNext(await takeNext(unnamed, { context: "main", waitSeconds: 0 }))).toContain("Which name?");
  await api.runs.answer({ runId, question: "a", answer: "Short." });
  expect(describeNext(await take())).toContain("answers your question: Short.");
  await api.runs.cancel({ runId });
});

test("the evidence report says which reviews were held out", async () => {
  await api.harnesses.save({ role: "default", harness: { kind: "attended" } });
  await api.harnesses.save({ role: "planner", harness: { kind: "built-in" } });
  const run = await factory.start({ repo: await nodeRepo(), roles: { planner: plan } });
  const { runId } = run;
  const cli = (...args) =>
    runCli(["work", ...args], { home: process.env.MILLWRIGHT_HOME, env: { DATABASE_URL: process.env.DATABASE_URL } });
  async function take(filter) {
    const { work } = await api.attended.take({ runId, ...filter });
    return work ? holding(work) : take(filter);
  }

  await api.attended.useTool({ ...(await take({ context: "other" })), input: { findings: [] } });
  const { work } = JSON.parse((await cli("next", "--run", runId, "--json")).stdout);
  const again = (context) => api.attended.take({ runId, context, waitSeconds: 0 });
  expect(describeNext(await again("main"))).toContain(`holds all of the run's open work: ${work.id}.`);
  expect(describeNext(await again("other"))).toContain("Ask again");
  expect((await cli("show", work.id)).stdout.slice(0, 500)).toContain(`millwright work submit ${work.id} JSON`);
  for (const [path, content] of Object.entries(moduleFiles("a")))
    await api.attended.useTool({ ...holding(work), tool: "write", input: { path, content } });
  expect(await cli("submit", work.id, '{"summary": "Done."}')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^Received. This work is finished.\n`millwright work verdict/),
  });
  await api.attended.useTool({ ...(await take({ context: "main", ownWork: true })), input: { findings: [] } });

  expect((await run.settled()).status).toBe("ready");
  expect(run.requests().map(({ role }) => role)).toEqual(["planner"]);
  const { evidence } = await api.views.evidence({ runId });
  expect(evidence.gates).toMatchObject([{ status: "passed" }]);
  expect(evidence.notChecked.slice(0, 3)).toEqual([
    expect.stringMatching(/as plan-reviewer, coder, reviewer.*cannot enforce/),
    expect.stringMatching(/^Not held out.*review of a \(Command line, context "main"\)\.$/),
    expect.stringMatching(/^Held out.*review of the plan \(Command line, context "other"\)\.$/),
  ]);
});

test("a review that was handed in is not said to be held, while an extra reviewer works", async () => {
  await api.harnesses.save({ role: "default", harness: null });
  await api.harnesses.save({ role: "coder", harness: null });
  await api.harnesses.save({ role: "reviewer", harness: { kind: "attended" } });
  const repo = await nodeRepo();
  const { projectId } = await api.projects.add({ origin: repo, forRun: true });
  await api.agents.save({ text: "---\nname: guard\ndescription: Guards.\n---\nGuard." });
  await api.agents.cast({ projectId, name: "guard", as: "extra-reviewer", paths: ["src/a.js"] });
  const reviewer = { ...call("submit_review", { findings: [] }), delayMs: 60_000 };
  const run = await factory.start({
    repo,
    roles: { planner: plan, coder: writeAndSubmit(moduleFiles("a")), reviewer },
  });
  const take = (waitSeconds) => api.attended.take({ runId: run.runId, context: "r", waitSeconds });
  const { work } = await take(30);
  const submit = (input) => api.attended.useTool({ ...holding(work), input });

  expect((await submit({})).isError).toBe(true);
  await expect.poll(async () => (await take(0)).stillHeld, { timeout: 30_000 }).toEqual([work.id]);
  await submit({ findings: [] });
  await expect.poll(() => run.requests("reviewer").length, { timeout: 30_000 }).toBe(1);
  expect((await take(0)).stillHeld).toBeUndefined();
  await api.runs.cancel({ runId: run.runId });
});
