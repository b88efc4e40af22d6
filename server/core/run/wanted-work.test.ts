import { expect, test } from "vitest";
import { reserved, started } from "@/e2e/support/given-decider";
import { after, by, failed, given, judging, signed } from "@/e2e/support/given-run";
import { event } from "./events";
import { runDecider } from "./reconcile";
import { syncRunWork } from "./wanted-work";

const REVIEW = "review:a:1";
const paused = event("run.paused", { by });
const reviewing = (...steps) => given(signed(), judging("a"), (run) => syncRunWork(run, null), started(REVIEW), steps);
const endOfReview = (run) => syncRunWork(run, null).find(({ data }) => data.key === REVIEW)?.data;

test("a submitted attempt wants its gates and its review side by side", () => {
  expect(Object.keys(reviewing().work)).toEqual(["check:a:1:0", REVIEW]);
});

test("a review that is overtaken is abandoned, and one that only waits is not", () => {
  expect(endOfReview(reviewing(failed("a")))).toMatchObject({ outcome: "stopped", abandoned: true });
  const { outcome, abandoned } = endOfReview(reviewing(paused));
  expect([outcome, abandoned]).toEqual(["stopped", undefined]);
});

test("a call that is being paid for outlasts a pause, but not the end of the run", () => {
  const calling = reviewing(reserved(REVIEW), paused);
  expect(endOfReview(calling)).toBeUndefined();
  const { state } = runDecider.reconcile(after(calling, event("run.cancelled", { by })), 0);
  expect([state.work, state.meter.estimatedCalls, state.meter.abandoned]).toEqual([{}, 1, 100]);
});
