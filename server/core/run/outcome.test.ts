import { expect, test } from "vitest";
import { blocked, given, planned, ready, signed, surveyed } from "@/e2e/support/given-run";
import { syncInbox } from "./inbox/needs";
import { outcomeOf } from "./outcome";

test("a run that is still at work has no outcome", () => {
  expect(outcomeOf(given())).toBeNull();
});

test("a run that waits for a signature lists the planned issues, and no branch", () => {
  expect(outcomeOf(given(surveyed(), planned({ a: {} }), syncInbox))).toMatchObject({
    status: "needs-human",
    branch: null,
    issues: [{ key: "a", status: "planned" }],
    needs: [{ kind: "sign", subject: "1" }],
  });
});

test("a blocked issue and its dependent each say why, in the order of the plan", () => {
  const { issues } = outcomeOf(given(signed({ b: { dependsOn: ["a"] }, a: {} }), blocked("a"), syncInbox));
  expect(issues).toEqual([
    { key: "b", status: "waiting", attempts: 0, reason: "It depends on a, which cannot go on." },
    { key: "a", status: "blocked", attempts: 0, reason: "No." },
  ]);
});

test("a ready run names the commit to approve", () => {
  const outcome = { status: "ready", head: "train1", branch: "millwright/r", merged: false };
  expect(outcomeOf(given(ready, syncInbox))).toMatchObject(outcome);
});
