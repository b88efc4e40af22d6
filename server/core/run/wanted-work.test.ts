import { describe, expect, test } from "vitest";
import { reserved, started } from "@/e2e/support/given-decider";
import {
  accepted,
  after,
  by,
  checked,
  coding,
  failed,
  filed,
  found,
  given,
  judging,
  merged,
  RED,
  ready,
  reviewed,
  signed,
  trainOf,
  typesOf,
} from "@/e2e/support/given-run";
import { taskKey } from "@/server/core/work/state";
import { event } from "./events";
import { runDecider } from "./reconcile";
import { endTrial } from "./trial";
import { forgetStuckWork, syncRunWork } from "./wanted-work";

const sync = (run) => syncRunWork(run, null);
const paused = event("run.paused", { by });
const noVerdict = event("work.stuck", { key: "review:a:1", reason: "Prose.", issue: "a" });
const spent = event("budget.alerted", { budget: "run:usd", issue: null, role: null, spent: true });

describe("syncRunWork", () => {
  const votes = [{ judge: null, counts: true, verdict: null }];
  const replaced = [judging("a"), judging("b"), reviewed("b"), checked("b", { red: RED }), failed("a"), accepted("a")];

  test.each([
    ["a new run", [], ["survey"]],
    ["an attempt", [signed(), coding("a")], ["code:a:1"]],
    ["held-out tests", [signed({ a: {} }, { heldOutTests: true }), coding("a")], ["code:a:1", "write-tests:a"]],
    ["a candidate", [signed(), judging("a")], ["check:a:1:0", "review:a:1"]],
    ["a red commit on one that was replaced", [signed({ a: {}, b: { dependsOn: ["a"] } }), replaced], ["carry:b:1:0"]],
    ["an unverified finding", [ready, found(null, { status: "unverified", votes })], ["verify:F1"]],
    ["a train", [signed(), accepted("a"), trainOf(["a"])], ["train:1"]],
    ["a new head", [signed(), merged("a")], ["publish:train1"]],
    ["a new head with an open S1", [signed(), merged("a"), found(null, { severity: "S1" })], []],
    ["a spent budget", [signed(), judging("a"), spent], ["check:a:1:0"]],
    ["a reviewer that gave no verdict", [signed(), judging("a"), noVerdict], ["check:a:1:0"]],
    ["a paused run", [signed(), judging("a"), paused], []],
    ["work that exists", [signed(), judging("a"), sync], []],
  ])("requests the work for %s", (_, steps, keys) => {
    expect(sync(given(steps)).map(({ data }) => taskKey(data.task))).toEqual(keys);
  });

  test.each([
    ["done once it has reported", reviewed("a"), "review:a:1", ["done", undefined]],
    ["abandoned once its commit has failed", failed("a"), null, ["stopped", true]],
    ["only stopped by a pause", paused, null, ["stopped", undefined]],
  ])("ends a review as %s", (_, step, finished, ending) => {
    const events = syncRunWork(given(signed(), judging("a"), checked("a"), sync, step), finished);
    expect(events.map(({ data }) => [data.outcome, data.abandoned])).toEqual([ending]);
  });
});

test("stuck work is forgotten once it is not wanted, but not because of a pause", () => {
  const forgotten = (...steps) => typesOf(forgetStuckWork(given(signed(), judging("a"), noVerdict, steps)));
  expect([forgotten(), forgotten(paused), forgotten(failed("a"))]).toEqual([[], [], ["work.forgotten"]]);
});

test("a trial pushes nothing, and ends when it has no work left", () => {
  const trial = (...steps) => after(filed({ trial: { name: "current" } }), [signed(), steps, sync]);
  expect(endTrial(trial(coding("a")))).toEqual([]);
  expect(typesOf(endTrial(trial(merged("a"))))).toEqual(["trial.ended"]);
  expect(endTrial(given(ready))).toEqual([]);
});

test("a call that is being paid for outlasts a pause, but not the end of the run", () => {
  const review = "review:a:1";
  const reviewing = given(signed(), judging("a"), (run) => syncRunWork(run, null), started(review), reserved(review));
  const paused = runDecider.reconcile(after(reviewing, event("run.paused", { by })), 0).state;
  expect(Object.keys(paused.work)).toEqual([review]);
  const { work, meter } = runDecider.reconcile(after(paused, event("run.cancelled", { by })), 0).state;
  expect([work, meter.estimatedCalls, meter.abandoned]).toEqual([{}, 1, 100]);
});
