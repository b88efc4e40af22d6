import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { after, given, planned, policy, surveyed } from "@/e2e/support/given-run";
import { callsOfIssue } from "@/e2e/support/simulate-spending";
import { mirrorOf } from "@/server/core/forge/mirror-run";
import { ISSUES } from "@/server/core/models/conversations";
import { costUsd } from "@/server/core/models/price";
import { event } from "../events";
import { syncInbox } from "../inbox/needs";
import { expectedCostLine } from "./describe-cost";
import { expectCost } from "./expected-cost";

const modelOf = (id, override) => ({ id, pricing: (usage) => costUsd({ model: id, usage, override }) });
const usual = modelOf("anthropic:claude-sonnet-5");
const all = (model) => ({ coder: model, reviewer: model, verifier: model });
const expected = (basis) =>
  expectCost({ issues: 1, meter: { roles: {} }, models: all(usual), pastUsdPerIssue: [], ...basis });
const usdOf = (issue) => callsOfIssue(issue).reduce((sum, { usage }) => sum + usual.pricing(usage), 0);

test("without past runs it spans a small and an ordinary issue, after what planning has cost", () => {
  const { lowUsd, highUsd, pastRuns } = expected({ meter: { roles: { planner: { usd: 1 }, coder: { usd: 9 } } } });
  expect(lowUsd).toBeCloseTo(1 + usdOf(ISSUES.small));
  expect(highUsd).toBeCloseTo(1 + usdOf(ISSUES.ordinary));
  expect(pastRuns).toBe(0);
  // Several issues are reviewed as a whole too.
  expect(expected({ issues: 4 }).highUsd).toBeGreaterThan(4 * usdOf(ISSUES.ordinary) + 0.1);
});

test.each([
  [{ pastUsdPerIssue: [3], issues: 2 }, 100, "$4.00 to $9.00. From 1 past run of this project."],
  [{ pastUsdPerIssue: [90, ...Array(19).fill(3)] }, 100, "$2.00 to $4.50. From 20 past runs of this project."],
  [{ pastUsdPerIssue: [3] }, 4, "The cost may exceed the run's budget of $4.00"],
  [{ pastUsdPerIssue: [3] }, 1, "The cost is likely to exceed the run's budget of $1.00"],
  [
    { models: { ...all(usual), reviewer: modelOf("ollama:a") }, pastUsdPerIssue: [3] },
    1,
    "Unknown. ollama:a has no price.",
  ],
  [{ models: all(modelOf("ollama:a", { inputPerMillion: 0, outputPerMillion: 0 })) }, 1, "$0.00. From typical"],
  [{ models: { reviewer: usual, verifier: usual }, pastUsdPerIssue: [3] }, 9, "prices, without the attended coder."],
  [{ meter: { roles: { planner: { usd: 0, unpricedCalls: 1 } } } }, 9, "prices, without the unpriced planning."],
])("case %# reads as it should", (basis, budget, text) => {
  const line = expectedCostLine(expected(basis), budget);
  expect(line).toContain(text);
  expect(line.includes("exceed")).toBe(text.includes("exceed"));
});

test("work that is all attended has no expected cost", () => {
  expect(expected({ models: {} })).toBeNull();
});

test("the range holds most of the past runs", () => {
  assertProperty(
    fc.property(fc.array(fc.integer({ min: 0, max: 500 }), { minLength: 1, maxLength: 20 }), (past) => {
      const { lowUsd, highUsd } = expected({ pastUsdPerIssue: past });
      const outside = past.filter((usd) => usd < lowUsd || usd > highUsd);
      expect(outside.length).toBeLessThanOrEqual(past.length < 3 ? 0 : Math.max(2, past.length / 4));
    }),
  );
});

test("the forge's comment gives the cost of a plan to sign, against the budget as it is now", () => {
  const run = given(surveyed(), planned({ a: {} }));
  const cost = expected({ pastUsdPerIssue: [3] });
  const analysed = event("plan.analysed", { version: 1, ...run.plans[0].analysis, expected: { cost, budgetUsd: 100 } });
  const { text } = mirrorOf(after(run, [analysed, policy({ runUsd: 4 }), syncInbox]));
  expect(text.replaceAll("\\", "")).toMatch(/Sign the plan\n\nExpected cost: .*2\.00 to .*4\.50.*may exceed/);
});
