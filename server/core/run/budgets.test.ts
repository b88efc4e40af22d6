import { expect, test } from "vitest";
import { by, given, policy, signed, typesOf } from "@/e2e/support/given-run";
import { askForPrice } from "@/server/core/work/budgets";
import { resumeRun, setBudget } from "./acts";
import { budgetsFor, findBudget } from "./budgets";
import { event } from "./events";

const nothing = { tokens: 0, usd: 0 };
const call = { issue: "a", role: "coder", month: { used: nothing, reserved: nothing } };
const set = (budget, limit) => (run) => setBudget(run, { budget, limit, by });
const priceAlert = (run) => askForPrice(budgetsFor(run, call), "a:b");

test("a call draws on the budgets of its run, its issue, its role and the month", () => {
  const run = given(signed(), policy({ roleTokens: { coder: 9_000, reviewer: 9_000 }, monthUsd: 100 }));
  expect(budgetsFor(run, call).map(({ budget }) => budget)).toEqual([
    "run:tokens",
    "run:usd",
    "issue:a:tokens",
    "role:coder:tokens",
    "month:usd",
  ]);
});

test.each([
  ["the repository's", "run:usd", signed({ a: {} }, { limits: { runUsd: 5 } }), 5],
  [
    "the project's before the repository's",
    "run:usd",
    [signed({ a: {} }, { limits: { runUsd: 5 } }), policy({ runUsd: 7 })],
    7,
  ],
  [
    "the contract's before the project's",
    "issue:a:tokens",
    [signed({ a: { budget: 5_000 } }), policy({ issueTokens: 9_000 })],
    5_000,
  ],
  ["a person's higher one", "run:usd", [signed(), set("run:usd", 160)], 160],
  ["a setting above a raised one", "run:usd", [signed(), set("run:usd", 160), policy({ runUsd: 170 })], 170],
  ["a lowered one, whatever the setting", "run:usd", [signed(), set("run:usd", 10), policy({ runUsd: 70 })], 10],
])("the limit is %s", (_, key, steps, limit) => {
  expect(findBudget(given(steps), key).limit).toBe(limit);
});

test("a model without a price waits only for dollars that somebody chose to cap, and resuming asks again", () => {
  expect(priceAlert(given(signed()))).toBeUndefined();
  const capped = [signed(), policy({ runUsd: 7 })];
  expect(priceAlert(given(capped)).data).toMatchObject({ budget: "price:a:b", limit: 7, spent: true, unpriced: "a:b" });
  expect(typesOf(resumeRun(given(capped, priceAlert), { by }))).toEqual(["budget.cleared"]);
});

test.each([
  ["month:usd", ["budget.cleared"]],
  ["run:usd", []],
])("resuming with %s spent gives %j", (budget, types) => {
  const spent = event("budget.alerted", { budget, issue: null, role: null, spent: true });
  expect(typesOf(resumeRun(given(signed(), spent), { by }))).toEqual(types);
});
