import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { call, steps, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { budgetTokens } from "@/server/core/models/usage";
import { pool } from "@/server/platform/db/pool";
import { liveWorkers } from "@/server/platform/queue/leases";
import { api, useFactory } from "../support/factory";
import { spawnCli } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();

// A second worker in a process of its own, so that only the database keeps the two in step.
beforeAll(async () => {
  const env = { DATABASE_URL: process.env.DATABASE_URL, ...factory.model().env() };
  const { child } = await spawnCli(["worker"], { home: process.env.MILLWRIGHT_HOME, env });
  await vi.waitUntil(async () => (await liveWorkers()).length === 2, 100_000);
  return async () => {
    child.kill();
    await child;
  };
});
afterEach(() => api.models.save({ default: null, prices: {}, judges: [], limits: {} }));

const KEYS = ["a", "b", "c"];
const DOLLAR_A_MILLION = { "anthropic:scripted": { inputPerMillion: 1, outputPerMillion: 1 } };
const one = { planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) };
const served = (requests) => requests.reduce((sum, { usage }) => sum + (usage ? budgetTokens(usage) : 0), 0);
const spentBudgets = ({ needs }) => needs.filter(({ kind }) => kind === "budget").map(({ subject }) => subject);

/** With no cache, whose reads and writes have their own prices, each token costs the same. */
const uncached = (reply) => ({ ...reply, usage: { cacheWriteTokens: 0 } });
const approval = uncached(call("submit_review", { findings: [] }));

/** Looks about for ever, at 10,000 tokens a reply or as many as it is allowed, until `finish` is called. */
function spender() {
  let finished = false;
  const coder = ({ issue, step, body }) => {
    if (finished) return uncached(call("submit_work", { summary: "Done." }));
    const writes = writeAndSubmit(moduleFiles(issue)).calls.slice(0, -1);
    const calls = step === 0 ? writes : [{ tool: "read", input: { path: `src/${issue}.js`, limit: step } }];
    return { calls, delayMs: 60, usage: { inputTokens: 100, outputTokens: Math.min(10_000, body.max_tokens) } };
  };
  return { coder, finish: () => (finished = true) };
}

test("the meter equals the server's count, with every judge and cached tokens, and an unknown price stays unknown", async () => {
  await api.models.save({ judges: [{ model: "anthropic:second", promoted: true }] });
  const finding = { severity: "S2", summary: "It is wrong.", file: "src/a.js" };
  const run = await factory.run({
    repo: await nodeRepo(),
    roles: {
      ...one,
      coder: { ...one.coder, usage: { inputTokens: 5_000, cacheReadTokens: 3_000, cacheWriteTokens: 1_000 } },
      reviewer: ({ issue }) => call("submit_review", { findings: issue ? [finding] : [] }),
      verifier: call("submit_verdict", { confirmed: false, evidence: "It is right." }),
    },
  });
  expect(
    run
      .requests("verifier")
      .map(({ model }) => model)
      .sort(),
  ).toEqual(["scripted", "second"]);
  const { meter } = await run.state();
  expect(meter.usage).toEqual(factory.model().usage);
  expect(meter.total.tokens).toBe(served(run.requests()));
  for (const role of new Set(run.requests().map((each) => each.role)))
    expect(meter.roles[role].tokens, role).toBe(served(run.requests(role)));
  expect(run.outcome).toMatchObject({ status: "ready", usage: { costUsd: null } });
  expect((await api.views.evidence({ runId: run.runId })).markdown).toContain("price unknown");
});

test("each budget holds under parallel calls, alarms at 70%, pauses when spent, and goes on with nothing lost when raised", async () => {
  await api.models.save({ prices: DOLLAR_A_MILLION });
  const { coder, finish } = spender();
  const run = await factory.start({
    repo: await nodeRepo(),
    settings: {
      roleTokens: { coder: 100_000 },
      roleUsd: { coder: 0.15 },
      runTokens: 250_000,
      runUsd: 0.4,
      monthTokens: 600_000,
      monthUsd: 0.9,
    },
    roles: {
      triager: uncached(call("submit_triage", { verdict: "accept", reason: "Clear." })),
      planner: uncached(submitPlan(KEYS.map((key) => moduleIssue(key)))),
      "plan-reviewer": approval,
      reviewer: approval,
      coder,
    },
  });
  const { runId } = run;
  const budgets = [
    ["role:coder:tokens", 100_000, "coder"],
    ["role:coder:usd", 150_000, "coder"],
    ["run:tokens", 250_000],
    ["run:usd", 400_000],
    ["month:tokens", 600_000],
    ["month:usd", 900_000],
  ];
  for (const [budget, tokens, role] of budgets) {
    expect(spentBudgets(await run.settled())).toEqual([budget]);
    expect(served(run.requests(role)), budget).toBeLessThanOrEqual(tokens);
    expect(served(run.requests(role)), budget).toBeGreaterThan(tokens - 15_000);
    const alerts = (await run.events()).filter(({ type, data }) => type === "budget.alerted" && data.budget === budget);
    expect(alerts[0].data.spent, budget).toBe(false);
    if (budget === "month:usd") finish();
    await api.runs.raiseBudget({ runId, budget, limit: 10_000_000 });
  }
  const outcome = await run.settled();
  expect(outcome.issues).toEqual(KEYS.map((key) => ({ key, status: "merged", attempts: 1, reason: null })));
  expect(outcome.usage.costUsd).toBeCloseTo(served(run.requests()) / 1e6, 6);
  // Every file was written before the first pause, and no step was bought twice.
  expect(await run.show("src/c.js")).toContain('"c"');
  for (const key of KEYS) {
    const bought = run.requests("coder", key).map(({ step }) => step);
    expect(bought).toEqual(bought.map((_, index) => index));
  }
});

test("a contract's budget and an issue's stop only that issue, and new settings carry on", async () => {
  await api.models.save({ prices: DOLLAR_A_MILLION });
  const { coder, finish } = spender();
  const run = await factory.run({
    repo: await nodeRepo(),
    settings: { issueUsd: 0.05 },
    roles: {
      planner: submitPlan([moduleIssue("a", { budget: 25_000 }), moduleIssue("b"), moduleIssue("c")]),
      coder: (request) => (request.issue === "c" ? writeAndSubmit(moduleFiles("c")) : coder(request)),
    },
  });
  expect(spentBudgets(run.outcome).sort()).toEqual(["issue:a:tokens", "issue:b:usd"]);
  expect(run.outcome.issues.map(({ status }) => status)).toEqual(["coding", "coding", "merged"]);
  expect(served(run.requests(undefined, "a"))).toBeLessThanOrEqual(25_000);
  expect(served(run.requests(undefined, "b"))).toBeLessThanOrEqual(50_000);

  finish();
  await api.runs.raiseBudget({ runId: run.runId, budget: "issue:a:tokens", limit: 500_000 });
  await api.projects.update({ projectId: run.projectId, settings: { issueUsd: null } });
  expect((await run.settled()).status).toBe("ready");
});

test("the month's budget is shared by a project's runs", async () => {
  const repo = await nodeRepo();
  const brief = { repo, settings: { monthTokens: 120_000 }, roles: { ...one, coder: spender().coder } };
  const first = await factory.start(brief);
  const second = await factory.start({ ...brief, settings: undefined });
  expect((await Promise.all([first.settled(), second.settled()])).map(spentBudgets)).toEqual([
    ["month:tokens"],
    ["month:tokens"],
  ]);
  expect(served(first.requests())).toBeLessThanOrEqual(120_000);
});

test("a rate limit, a quota notice, a cut-off call and a call written as text use up no attempt", async () => {
  const replies = [
    { status: 429, headers: { "retry-after": "3600" } },
    { text: "You've hit your usage limit. Try again in 2 hours." },
    { ...one.coder, cut: true },
    { text: 'I would send <tool_call>{"name": "write", "arguments": {}}</tool_call>' },
    one.coder,
  ];
  const run = await factory.start({ repo: await nodeRepo(), roles: { ...one, coder: () => replies.shift() } });
  const key = "code:a:1";
  for (const [asked, hours] of [
    [1, 1],
    [2, 2],
  ]) {
    const { work } = await run.until(({ work }) => work[key]?.delay?.until > Date.now() + (hours - 0.5) * 3_600_000);
    expect((work[key].delay.until - run.requests("coder").at(-1).answeredAt) / 3_600_000).toBeCloseTo(hours, 1);
    expect(run.requests("coder")).toHaveLength(asked);
    await api.runs.retryWork({ runId: run.runId, key });
  }
  expect(await run.settled()).toMatchObject({ status: "ready", issues: [{ attempts: 1 }] });
  expect(run.requests("coder").at(-1).messages.at(-1).text).toContain("You wrote a tool call as text");

  const [cut, ...others] = (await run.events()).filter(({ type, data }) => type === "model.settled" && data.estimated);
  const { usage, reservation } = cut.data;
  expect(others).toEqual([]);
  expect(usage.outputTokens).toBeLessThan(reservation.outputTokens / 100);
  expect((await run.state()).meter.total.tokens).toBe(served(run.requests()) + budgetTokens(usage));
  expect((await api.views.evidence({ runId: run.runId })).markdown).toContain("1 call estimated");
});

test("a labelled connection's own limit on calls at once holds across workers", async () => {
  const { baseUrl, apiKey } = factory.model().access();
  await api.models.connect({ provider: "anthropic", label: "lab", baseUrl, apiKey });
  const limits = { anthropic: { concurrency: 4 }, "anthropic/lab": { concurrency: 2 } };
  await api.models.save({ default: "anthropic/lab:scripted", limits });
  const keys = [...KEYS, "d", "e"];
  let gate = () => {};
  const opened = new Promise((resolve) => (gate = resolve));
  const run = await factory.start({
    repo: await nodeRepo(),
    roles: {
      planner: submitPlan(keys.map((key) => moduleIssue(key))),
      coder: ({ step }) =>
        opened.then(() => (step < 2 ? { text: "Thinking.", delayMs: 50 } : call("give_up", { reason: "Enough." }))),
    },
  });
  await run.until(({ issues }) => keys.every((key) => issues[key]?.attempts[0]?.prepared));
  await expect.poll(() => run.requests("coder").length, { timeout: 60_000 }).toBe(2);
  gate();
  await run.settled();
  const calls = run.requests();
  const openAt = (time) => calls.filter(({ receivedAt, answeredAt }) => receivedAt <= time && time < answeredAt).length;
  expect(Math.max(...calls.map(({ receivedAt }) => openAt(receivedAt)))).toBe(2);
});

test("a provider's limit on calls a minute makes the next call wait", async () => {
  // Forgets the calls of the tests before.
  await pool().query(`DELETE FROM "ModelCall"`);
  await api.models.save({ limits: { anthropic: { requestsPerMinute: 2 } } });
  const run = await factory.start({
    repo: await nodeRepo(),
    roles: { ...one, planner: steps({ text: "Hm." }, { text: "Hm." }, one.planner) },
  });
  await expect.poll(() => run.requests().length, { timeout: 60_000 }).toBe(2);
  await run.until(({ baseline, meter }) => baseline && Object.keys(meter.reservations).length === 0);
  expect(run.requests()).toHaveLength(2);

  await pool().query(`UPDATE "ModelCall" SET at = at - interval '1 minute'`);
  await expect.poll(() => run.requests().length, { timeout: 30_000 }).toBeGreaterThan(2);
});

test("both workers made calls", async () => {
  const { rows } = await pool().query(
    `SELECT DISTINCT data->>'worker' FROM "Event" WHERE type = 'work.started' AND data->>'key' LIKE 'code:%'`,
  );
  expect(rows).toHaveLength(2);
});
