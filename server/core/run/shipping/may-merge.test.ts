import { describe, expect, test } from "vitest";
import {
  accepted,
  after,
  approved,
  by,
  found,
  given,
  merged,
  planned,
  policy,
  ready,
  signed,
} from "@/e2e/support/given-run";
import { event } from "../events";
import { approveMerge } from "./acts";
import { mayMerge, whyNotMerge } from "./may-merge";
import { evidenceStamp, holdOn, shippingTasks, wronglyQueued } from "./pull-request";

const onForge = policy({ forge: { kind: "gitea" } });
const redChecks = event("forge.checked", { red: { commit: "train1", checks: ["ci"], reason: "" }, sentBack: false });
const leftToPerson = event("run.merge-left", { reason: "The checkout has changes.", command: "git merge" });
const approve = (run) => approveMerge(run, { commit: "train1", by });

test.each([
  ["The run has been cancelled.", [ready, event("run.cancelled", { by })]],
  ["The run is paused.", [ready, event("run.paused", { by })]],
  ["The plan has not been signed.", [ready, planned({ a: {}, b: {} })]],
  ["The issue a has not merged.", [signed(), accepted("a")]],
  ["Nothing has merged.", [signed(), event("issue.dropped", { issue: "a", revertsTo: null, findings: [], by })]],
  ["The branch is being tested again.", [ready, event("upstream.moved", { commit: "tip" })]],
  ["The review of the whole has not finished.", [signed({ a: {}, b: {} }), merged("a", "b")]],
  ["The S3 finding F1 is open.", [ready, found("a", { severity: "S3" })]],
  ["The branch has not been pushed yet.", [signed(), merged("a")]],
  ["The forge's checks are red: ci.", [ready, onForge, redChecks]],
  [null, [ready, found("a", { severity: "S4" }), found("a", { severity: "S3", status: "waived" })]],
])("why a branch may not merge: %s", (reason, steps) => {
  expect(whyNotMerge(given(steps))).toBe(reason);
});

describe("approveMerge", () => {
  test("lets the head merge", () => {
    expect(approve(given(ready))).toEqual([event("run.approved", { commit: "train1", by })]);
    expect([mayMerge(given(ready)), mayMerge(given(ready, approve))]).toEqual([false, true]);
  });

  test("needs two people where the project says so", () => {
    const first = given(ready, policy({ secondApprover: true }), approve);
    const second = after(first, approveMerge(first, { commit: "train1", by: { id: "sam", name: "Sam" } }));
    expect([mayMerge(first), mayMerge(second)]).toEqual([false, true]);
  });

  test("tries again a merge that was left to a person", () => {
    expect([mayMerge(given(approved, leftToPerson)), mayMerge(given(approved, leftToPerson, approve))]).toEqual([
      false,
      true,
    ]);
  });

  test("waives the findings that it names, and no other", () => {
    const s3 = found("a", { severity: "S3" });
    const waiving = (run) => approveMerge(run, { commit: "train1", waive: { ids: ["F1"], reason: "Rare." }, by });
    const run = given(ready, s3, waiving);
    expect([mayMerge(run), run.findings.F1.ruling.text]).toEqual([true, "Rare."]);
    expect(() => waiving(given(ready, s3, s3))).toThrow("The S3 finding F2 is open");
    expect(() => waiving(given(ready, found("a")))).toThrow("only an S3 or S4 can be waived");
    const sam = { id: "sam", name: "Sam" };
    const second = approveMerge(run, { commit: "train1", waive: { ids: ["F1"], reason: "Fine." }, by: sam });
    expect(second).toEqual([event("run.approved", { commit: "train1", by: sam })]);
  });

  test("is refused too early, for another commit, and twice", () => {
    expect(() => approve(given(signed()))).toThrow("The issue a has not merged");
    expect(() => approveMerge(given(ready), { commit: "a1", by })).toThrow("The branch has moved");
    expect(() => approve(given(approved))).toThrow("already approved");
  });
});

test("a change of policy withdraws the policy's own approval, and keeps a person's", () => {
  const byPolicy = event("run.approved", { commit: "train1", by: { id: "policy", name: "The policy" } });
  expect(given(approved, byPolicy, policy({})).approvals.map((approval) => approval.by)).toEqual([by]);
});

describe("shipping", () => {
  const shown = (run) => event("forge.proposed", { number: 1, url: "", head: "train1", stamp: evidenceStamp(run) });
  const queued = event("forge.held", { commit: "train1", reason: "In the queue.", needsPerson: false, queued: true });
  const half = [signed({ a: {}, b: {} }), onForge, merged("a"), event("branch.published", { commit: "train1" })];

  test.each([
    ["a head that is not approved", ready, false, []],
    ["an approved head", approved, false, ["merge"]],
    ["lights out", [ready, policy({ autonomy: { level: "lights-out" } })], false, ["measure"]],
    ["half a run on a forge", half, false, []],
    ["half a run that can go no further", half, true, ["propose"]],
    ["a pull request that is up to date", [ready, onForge, shown], true, []],
    ["a pull request whose evidence changed", [ready, onForge, shown, found("a")], false, ["propose"]],
    ["a merge that the forge holds up", [approved, onForge, shown, queued], true, []],
  ])("the tasks for %s", (_, steps, idle, kinds) => {
    expect(shippingTasks(given(steps), idle).map(({ kind }) => kind)).toEqual(kinds);
  });

  test("a queued commit must leave the queue once it may no longer merge", () => {
    const waiting = given(approved, onForge, queued);
    const stopped = after(waiting, found("a"));
    expect([holdOn(waiting), wronglyQueued(waiting)]).toEqual([queued.data, null]);
    expect([holdOn(stopped), wronglyQueued(stopped)]).toEqual([null, "train1"]);
  });
});
