import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { after, by, policy } from "@/e2e/support/given-run";
import { callsOfIssue, simulateSpending } from "@/e2e/support/simulate-spending";
import { ISSUES } from "@/server/core/models/conversations";
import { costUsd } from "@/server/core/models/price";
import { setBudget } from "./acts";
import { findBudget } from "./budgets";

function pricedAt(input) {
  const cache = { cacheReadPerMillion: input / 10, cacheWritePerMillion: input * 1.25 };
  const override = { inputPerMillion: input, outputPerMillion: input * 5, ...cache };
  return (usage) => costUsd({ model: "anthropic:any", usage, override });
}
const [free, cheap, usual, dear] = [0, 0.1, 2, 10].map(pricedAt);
const unknown = () => null;

const spend = (issues, pricing, more) => simulateSpending({ issues, pricing: () => pricing, ...more });
const unhindered = { spent: [], waits: 0, cappedCalls: 0 };
const long = (isCached) => callsOfIssue(ISSUES.long, isCached);
const runaway = (isCached, more) =>
  callsOfIssue({ coder: { ...ISSUES.long.coder, sittings: [3_000], ...more } }, isCached);
const usdOf = (calls, pricing) => calls.reduce((sum, { usage }) => sum + pricing(usage), 0);

describe("honest work finishes, with no call capped or held up", () => {
  test.each([
    ["a cheap model", cheap, true],
    ["a cheap model whose cache is never hit", cheap, false],
    ["a usual model", usual, true],
    ["a dear model", dear, true],
    ["a model without a price", unknown, true],
    ["a server with no cache and no price", unknown, false],
    ["a free server with no cache", free, false],
  ])("a coder of 100 turns with its reviews and a fix, on %s", (_, pricing, isCached) => {
    expect(spend([long(isCached)], pricing)).toMatchObject(unhindered);
  });

  test("a model that has a price for cached input, but caches only the start of a conversation", () => {
    const model = "bedrock:us.amazon.nova-premier-v1:0";
    expect(spend([long(false)], (usage) => costUsd({ model, usage }), { model })).toMatchObject(unhindered);
  });

  test("a model without a price whose cache is hit at every other call", () => {
    const [hits, misses] = [long(true), long(false)];
    expect(spend([hits.map((call, at) => (at % 2 ? call : misses[at]))], unknown)).toMatchObject(unhindered);
  });

  test.each([
    [16, "ordinary", "a usual model", usual, true],
    [6, "ordinary", "a dear model", dear, true],
    [16, "long", "a usual model", usual, true],
    [16, "long", "a model without a price", unknown, true],
    [16, "long", "a server with no cache and no price", unknown, false],
  ])("%i %s issues at once, on %s", (count, size, _, pricing, isCached) => {
    expect(spend(Array(count).fill(callsOfIssue(ISSUES[size], isCached)), pricing)).toMatchObject(unhindered);
  });

  test.each(Object.entries(ISSUES.long))("the %s has turns to spare", (role, { sittings }) => {
    const file = readFileSync(new URL(`../../../agents/${role}/AGENT.md`, import.meta.url), "utf8");
    expect(Number(/^maxTurns: (\d+)/m.exec(file)[1])).toBeGreaterThanOrEqual(Math.max(...sittings) * 1.5);
  });
});

describe("a runaway is stopped within a few dollars of a long issue", () => {
  test.each([
    ["a cheap model", cheap, runaway(false)],
    ["a usual model", usual, runaway(true)],
    ["a dear model", dear, runaway(true)],
    ["a model whose cache is never hit", usual, runaway(false)],
    ["a model that fills every reply", usual, runaway(true, { output: 32_000, growth: 32_000 })],
  ])("on %s", (_, pricing, calls) => {
    const { spent, run } = spend([calls], pricing);
    expect(spent).toHaveLength(1);
    expect(run.meter.total.usd).toBeLessThan(usdOf(long(true), pricing) + 3);
  });

  test("on a usual model whose price is not known", () => {
    const calls = runaway(true);
    const { spent, run } = spend([calls], unknown);
    expect(spent).toEqual(["issue:i0:tokens"]);
    expect(usdOf(calls.slice(0, run.meter.total.unpricedCalls), usual)).toBeLessThan(usdOf(long(true), usual) + 3);
  });

  test("a cheap coder gets no more for having a dear reviewer to come, and the other issues go on", () => {
    const pricing = (role) => (role === "coder" ? usual : dear);
    const { spent, run } = simulateSpending({ issues: [runaway(true), long(true)], pricing });
    expect(spent).toEqual(["issue:i0:usd"]);
    expect(run.issues.i0.spending.usd).toBeLessThan(8);
  });

  test.each([true, false])("on a free model, by its tokens (cache: %s)", (isCached) => {
    const { spent, run } = spend([runaway(isCached)], free);
    expect(spent).toEqual(["issue:i0:tokens"]);
    expect(run.meter.usage.inputTokens).toBeLessThan(20_000_000);
  });
});

describe("a figure that somebody chose is the limit", () => {
  test.each([
    ["tokens in the file", { settings: { limits: { issueTokens: 5_000_000 } } }, "issue:i0:tokens", "tokens", 5e6],
    ["dollars in the settings", { steps: policy({ issueUsd: 20 }) }, "issue:i0:usd", "usd", 20],
  ])("%s", (_, more, budget, unit, limit) => {
    const { spent, run } = spend([runaway(true)], usual, more);
    expect(spent).toEqual([budget]);
    expect(run.meter.total[unit]).toBeGreaterThan(limit * 0.95);
    expect(run.meter.total[unit]).toBeLessThanOrEqual(limit);
  });

  test("a person's figure stays when the default that it replaced would have shrunk below it", () => {
    const steps = (run) => setBudget(run, { budget: "issue:i0:tokens", limit: 6_000_000, by });
    expect(findBudget(spend([long(true)], unknown, { steps }).run, "issue:i0:tokens").limit).toBe(6_000_000);
  });

  test("the default in dollars can be raised", () => {
    const { run } = spend([runaway(true)], usual);
    const raised = after(run, setBudget(run, { budget: "issue:i0:usd", limit: 30, by }));
    expect([run, raised].map((each) => findBudget(each, "issue:i0:usd").limit)).toEqual([8, 30]);
  });
});
