import { expect, test } from "vitest";
import { failed, reserved, started } from "@/e2e/support/given-decider";
import { alarms, budgetsOf, fund } from "./budgets";
import { foldWith } from "./decider";
import { workReducers } from "./evolve";
import { emptyMeter } from "./meter-state";
import { reconcileWith, syncWork } from "./reconcile";
import { backOffMs, handBack, isStalled, retryLater } from "./retry";
import { newWorkOwner } from "./state";

const { evolve } = foldWith({ start: () => newWorkOwner("o", 0), reducers: workReducers });
const wanted = (kind) => ({ task: { kind }, priority: 0 });
const requested = (kind) => ({ type: "work.requested", data: { id: kind, ...wanted(kind) } });
const given = (...events) =>
  evolve(
    newWorkOwner("o", 0),
    events.map((each) => ({ ...each, at: 0 })),
  );

test("work that is no longer wanted ends, as done only if it reported, and what is missing is requested", () => {
  const owner = given(requested("a"), requested("b"), requested("c"));
  expect(syncWork(owner, [wanted("c"), wanted("d")], "a")).toMatchObject([
    { type: "work.ended", data: { key: "a", outcome: "done" } },
    { type: "work.ended", data: { key: "b", outcome: "stopped" } },
    { type: "work.requested", data: { id: "o.4", task: { kind: "d" } } },
  ]);
});

test("a call settles at its reservation once another worker has the lease", () => {
  const reconcile = reconcileWith({ evolve, decide: () => [], syncWork: () => [] });
  const calling = [requested("a"), started("a"), reserved("a")];
  expect(reconcile(given(...calling), 0).events).toEqual([]);
  const { meter } = reconcile(given(...calling, started("a", "another lease")), 0).state;
  expect([meter.total, meter.estimatedCalls]).toEqual([{ tokens: 100, usd: 1, unpricedCalls: 0 }, 1]);
});

test("rules that never come to rest fail", () => {
  const decide = () => Array(5_000).fill({ type: "turn", data: {} });
  expect(() => reconcileWith({ evolve, decide, syncWork: () => [] })(given(), 0)).toThrow("does not come to rest");
});

test.each([
  [0, undefined, 1_000],
  [3, undefined, 8_000],
  [30, undefined, 300_000],
  [3, { retryAt: 0 }, 8_000],
  [30, { retryAt: 0 }, 60_000],
  [3, { retryAt: 300_000 }, 300_000],
  [9, { retryAt: 2_000, named: true }, 2_000],
  [9, { retryAt: 100, named: true }, 1_000],
])("after %i faults and the outage %j the wait is %i ms", (faults, outage, wait) => {
  expect(backOffMs(faults, outage && { ...outage, now: 0 })).toBe(wait);
});

test("faults count only in a row, and not when a provider named the wait", () => {
  const failing = [requested("a"), ...Array(6).fill(failed("a"))];
  const after = (event) => given(...failing, event).work.a;
  const fault = { key: "a", reason: "It is down.", at: 5 };
  expect(isStalled(given(...failing).work.a)).toBe(false);
  const stalled = after(retryLater(given(...failing), fault));
  expect([isStalled(stalled), stalled.delay.until]).toEqual([true, 64_005]);

  const outage = { retryAt: 9_000, named: true, now: 0 };
  expect(after(retryLater(given(...failing), { ...fault, outage })).delay).toMatchObject({ faults: 0, until: 9_005 });
  expect(after(handBack("a", "Its worker stopped.", 5)).delay).toMatchObject({ faults: 0, until: 5 });
  const usage = { inputTokens: 1, outputTokens: 1, cacheReadTokens: 0, cacheWriteTokens: 0 };
  const reply = { reservation: reserved("a").data, usage, usd: 0, estimated: false };
  expect(after({ type: "model.settled", data: reply }).delay).toBeNull();
});

function tokenBudget(used, held, meter = emptyMeter()) {
  const amounts = { used: { tokens: used, usd: 0 }, reserved: { tokens: held, usd: 0 } };
  return budgetsOf(meter, { scope: "s", name: "It", limit: { tokens: 10_000 }, ...amounts });
}

test.each([
  [0, 0, { kind: "granted", outputTokens: 4_000 }],
  [8_000, 0, { kind: "granted", outputTokens: 1_000 }],
  [0, 6_000, { kind: "wait" }],
  [8_900, 0, { kind: "spent" }],
])("with %i tokens used and %i reserved of 10,000, a call gets %j", (used, held, funding) => {
  expect(fund(tokenBudget(used, held), { inputTokens: 1_000, maxOutputTokens: 4_000, price: null })).toMatchObject(
    funding,
  );
});

test("a budget alarms once at 70%, and again after a person has raised it", () => {
  expect(alarms(emptyMeter(), tokenBudget(6_999, 0))).toEqual([]);
  const [alarm] = alarms(emptyMeter(), tokenBudget(7_000, 0));
  expect(alarms(given(alarm).meter, tokenBudget(9_000, 0))).toEqual([]);
  const { meter } = given(alarm, { type: "budget.raised", data: { budget: "s:tokens", limit: 12_000 } });
  expect(alarms(meter, tokenBudget(9_000, 0, meter))).toMatchObject([{ data: { limit: 12_000, spent: false } }]);
});
