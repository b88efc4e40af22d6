import { afterEach, expect, test } from "vitest";
import { call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { budgetTokens } from "@/server/core/models/usage";
import { pool } from "@/server/platform/db/pool";
import { api, useFactory } from "../support/factory";
import { runCli } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();
afterEach(() => api.models.save({ prices: {} }));

const one = { planner: submitPlan([moduleIssue("a")]), coder: writeAndSubmit(moduleFiles("a")) };
const priced = (dollars) => ({ "anthropic:scripted": { inputPerMillion: dollars, outputPerMillion: dollars } });
const view = (run) => api.views.run({ runId: run.runId });
const limitOf = async (run, key) => (await view(run)).head.budgets.find(({ budget }) => budget === key)?.limit;

test("no call is made under a dollar budget until the model has a price, or is said to be free", async () => {
  const run = await factory.run({ repo: await nodeRepo(), settings: { monthUsd: 5 }, roles: one, autoSign: false });
  expect(run.requests()).toEqual([]);
  expect(run.outcome).toMatchObject({ status: "needs-human", needs: [{ title: "anthropic:scripted has no price" }] });
  expect(await api.models.unpriced()).toEqual(["anthropic:scripted"]);

  const instance = { home: process.env.MILLWRIGHT_HOME, env: { DATABASE_URL: process.env.DATABASE_URL } };
  expect(await runCli(["price", "anthropic:scripted", "--free"], instance)).toMatchObject({ exitCode: 0 });
  expect(await run.settled()).toMatchObject({ needs: [{ kind: "sign" }], usage: { costUsd: 0 } });
  expect(await api.models.unpriced()).toEqual([]);
});

test("dollars in millwright.yml need a price too, even where they are the default amount", async () => {
  const repo = await nodeRepo({ "millwright.yml": "limits:\n  runUsd: 100\n" });
  const run = await factory.run({ repo, roles: one, autoSign: false });
  expect(run.outcome.needs.map(({ subject }) => subject)).toEqual(["price:anthropic:scripted"]);
  expect(run.requests()).toEqual([]);
});

test("a budget that was raised by a slip can be lowered, also below its setting, and then holds", async () => {
  await api.models.save({ prices: priced(1) });
  const run = await factory.run({ repo: await nodeRepo(), roles: one, autoSign: false });
  const { runId, projectId } = run;
  for (const limit of [500, 60, 10, 30]) {
    await api.runs.raiseBudget({ runId, budget: "run:usd", limit });
    expect(await limitOf(run, "run:usd")).toBe(limit);
  }
  const stale = api.runs.raiseBudget({ runId, budget: "run:usd", limit: 25, shown: { limit: 10 } });
  await expect(stale).rejects.toThrow("from 10 to 30");
  // The project's settings can lower it further, but do not undo a person's cap.
  await api.projects.update({ projectId, settings: { runUsd: 20 } });
  expect(await limitOf(run, "run:usd")).toBe(20);
  await api.projects.update({ projectId, settings: { runUsd: 200 } });
  expect(await limitOf(run, "run:usd")).toBe(30);

  await api.runs.raiseBudget({ runId, budget: "run:tokens", limit: 100 });
  await api.plans.sign({ runId, version: 1 });
  expect((await run.settled()).needs.map(({ subject }) => subject)).toEqual(["run:tokens"]);
  expect(run.requests("coder")).toEqual([]);

  await api.runs.raiseBudget({ runId, budget: "issue:a:tokens", limit: 9_000_000 });
  expect(await limitOf(run, "issue:a:tokens")).toBe(9_000_000);
});

test("a run that the month's budget stopped goes on in the next month", async () => {
  const coder = { ...one.coder, usage: { inputTokens: 100, outputTokens: 49_900 } };
  const run = await factory.run({
    repo: await nodeRepo(),
    settings: { monthTokens: 50_000 },
    roles: { ...one, coder },
  });
  expect(run.outcome.needs.map(({ subject }) => subject)).toEqual(["month:tokens"]);
  const { clearPastMonthAlerts } = await import("@/server/runs/clear-budget-alerts");
  const before = await run.events();
  await clearPastMonthAlerts(new Date((await run.state()).filedAt));
  expect(await run.events()).toHaveLength(before.length);

  await pool().query(`UPDATE "Spending" SET day = day - 40`);
  await clearPastMonthAlerts(new Date(Date.now() + 40 * 86_400_000));
  expect((await run.settled()).status).toBe("ready");
});

test("a review that is overtaken or cancelled in the middle of a call counts as stopped, and as thrown away", async () => {
  const calls = [held(), held()];
  const run = await factory.start({
    repo: await nodeRepo(),
    roles: {
      ...one,
      coder: ({ attempt }) => writeAndSubmit({ ...moduleFiles("a"), "src/a.js": source(attempt) }),
      reviewer: ({ attempt }) => calls[attempt - 1].promise.then(() => call("submit_review", { findings: [] })),
    },
  });
  const reviews = async () => Object.values((await view(run)).steps).filter(({ kind }) => kind === "review");
  const reviewing = (attempt) =>
    run.until(({ meter }) => Object.values(meter.reservations).some(({ work }) => work === `review:a:${attempt}`));

  await reviewing(1);
  await api.issues.sendBack({ runId: run.runId, issue: "a", text: "Add a comment." });
  calls[0].resolve();
  await reviewing(2);
  const overtaken = budgetTokens(run.requests("reviewer")[0].usage);
  expect((await reviews()).find(({ attempt }) => attempt === 1)).toMatchObject({
    status: "stopped",
    tokens: overtaken,
  });
  expect((await view(run)).head.thrownAway).toBe(overtaken);

  await api.runs.cancel({ runId: run.runId });
  calls[1].resolve();
  const { tokens } = (await run.state()).meter.roles.reviewer;
  expect(tokens).toBeGreaterThan(overtaken);
  expect((await view(run)).head.thrownAway).toBe(tokens);
  expect((await reviews()).reduce((sum, step) => sum + step.tokens, 0)).toBe(tokens);
});

function source(attempt) {
  return `${moduleFiles("a")["src/a.js"]}// Attempt ${attempt}.\n`;
}

function held() {
  let resolve = () => {};
  const promise = new Promise((done) => (resolve = done));
  return { promise, resolve };
}
