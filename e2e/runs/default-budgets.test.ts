import { expect, test } from "vitest";
import { call, submitPlan, writeAndSubmit } from "@/demo/scripted-model/by-role";
import { api, useFactory } from "../support/factory";
import { runCli } from "../support/instance";
import { moduleFiles, moduleIssue, nodeRepo } from "../support/node-project";

const factory = useFactory();

const price = { inputPerMillion: 2, outputPerMillion: 10, cacheReadPerMillion: 0.2, cacheWritePerMillion: 2.5 };
const planner = submitPlan([moduleIssue("a")]);
const NO_CACHE = { cacheReadTokens: 0, cacheWriteTokens: 0 };

test("the default stops a dear runaway, a missed cache is told once, and the next plan's cost comes from this run", async () => {
  await api.models.save({ prices: { "anthropic:scripted": price } });
  let finishes = false;
  // Each call costs 12 cents of input and 30 of output.
  const usage = { inputTokens: 60_000, ...NO_CACHE, outputTokens: 30_000 };
  const coder = ({ step, body }) =>
    finishes
      ? { ...writeAndSubmit(moduleFiles("a")), usage: { ...usage, cacheReadTokens: 60_000 } }
      : {
          ...call("glob", { pattern: `src/${step}*` }),
          usage: { ...usage, outputTokens: Math.min(usage.outputTokens, body.max_tokens) },
        };
  const repo = await nodeRepo();
  const run = await factory.run({ repo, roles: { planner, coder } });
  const { runId } = run;
  expect(run.outcome.needs.map(({ subject }) => subject).sort()).toEqual(["anthropic:scripted", "issue:a:usd"]);
  const { usd } = (await run.state()).issues.a.spending;
  expect([usd > 7, usd <= 8]).toEqual([true, true]);

  finishes = true;
  await api.runs.raiseBudget({ runId, budget: "issue:a:usd", limit: 16 });
  const outcome = await run.settled();
  expect(outcome).toMatchObject({ status: "ready", needs: [{ kind: "merge" }] });
  const { lines } = await api.runs.follow({ runId, after: 0 });
  expect(lines.filter((line) => line.includes("no cache hits for anthropic:scripted"))).toHaveLength(1);
  expect(lines.join("\n")).toMatch(/Expected cost: \$0\.\d\d to \$2\.\d\d\. From typical conversations/);
  const served = factory.model().usage;
  expect(outcome.cacheHitRate).toBe(served.cacheReadTokens / served.inputTokens);
  expect((await api.reports.run({ runId })).markdown).toMatch(/\| coder \|.*\| \$8\.\d\d \| 5% \|/);

  const next = await factory.run({ repo, roles: { planner }, autoSign: false, settings: { runUsd: 10 } });
  const instance = { home: process.env.MILLWRIGHT_HOME, env: { DATABASE_URL: process.env.DATABASE_URL } };
  const { stdout } = await runCli(["plan", next.runId], instance);
  expect(stdout.replace(/\s+/g, " ")).toMatch(/\$5\.\d\d to \$12\.\d\d\. From 1 past run .* may exceed .* \$10\.00/);

  // Another coder's past says nothing of this one.
  await api.models.save({ roles: { coder: "anthropic:claude-haiku-4-5" } });
  expect((await api.views.plan({ runId: next.runId })).plan.expectedCost).toMatchObject({ kind: "range", pastRuns: 0 });
  await api.models.save({ roles: { coder: "anthropic:other" } });
  expect((await api.views.plan({ runId: next.runId })).plan.expectedCost.unpriced).toEqual(["anthropic:other"]);
});
