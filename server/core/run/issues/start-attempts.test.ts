import { describe, expect, test } from "vitest";
import {
  accepted,
  after,
  blocked,
  by,
  coding,
  failed,
  found,
  given,
  judging,
  policy,
  signed,
  submitted,
} from "@/e2e/support/given-run";
import { event } from "../events";
import { upstreamRewritten } from "../shipping/upstream";
import { blockIssues, startAttempts } from "./start-attempts";

const starting = (...steps) => startAttempts(given(steps)).map(({ data }) => data.issue);
const chain = signed({ a: {}, b: { dependsOn: ["a"] } });

describe("startAttempts", () => {
  test("starts a dependent on a commit that is still being judged", () => {
    expect(starting(chain, submitted("a"))).toEqual([]);
    const attemptBase = { onto: "base", ontoTests: {}, builtOn: [{ key: "a", commit: "a1" }] };
    expect(startAttempts(given(chain, judging("a")))).toEqual([
      event("attempt.started", { issue: "b", attemptBase, feedback: [], stronger: false, findings: [] }),
    ]);
  });

  test("waits for acceptance where the project asks for that", () => {
    const waits = [chain, policy({ waitForAccepted: true })];
    expect([starting(waits, judging("a")), starting(waits, accepted("a"))]).toEqual([[], ["b"]]);
  });

  test("fills the free places by priority, and then by the longest chain", () => {
    const issues = { a: {}, b: {}, c: { dependsOn: ["b"] }, d: { priority: 1 } };
    expect(starting(signed(issues, { limits: { parallel: 2 } }))).toEqual(["d", "b"]);
    expect(starting(signed(issues, { limits: { parallel: 2 } }), coding("a"))).toEqual(["d"]);
  });

  test("gives the one free place to a dependent of higher priority, though it comes later in the plan", () => {
    const issues = { a: {}, b: { dependsOn: ["a"], priority: 2 }, c: { priority: 1 } };
    expect(starting(signed(issues, { limits: { parallel: 1 } }), judging("a"))).toEqual(["b"]);
  });

  test("goes on without a blocked issue that it only overlaps, but not without a dependency", () => {
    const overlapping = signed({ a: {}, b: { claims: ["a.js"] } });
    expect(starting(overlapping)).toEqual(["a"]);
    expect([starting(overlapping, blocked("a")), starting(chain, blocked("a"))]).toEqual([["b"], []]);
  });

  test.each([
    ["the run is paused", event("run.paused", { by })],
    ["the run has halted", event("run.halted", { reason: "A wrong key." })],
    ["the issue is paused", event("issue.paused", { issue: "a", paused: true, by })],
    ["a finding is being verified", [judging("a"), failed("a"), found("a", { status: "unverified" })]],
    ["the judges disagree", [judging("a"), failed("a"), found("a", { status: "disputed" })]],
    ["the run's work is to be carried over", (run) => upstreamRewritten(run, "new")],
  ])("starts nothing while %s", (_, steps) => {
    expect([starting(signed()), starting(signed(), steps)]).toEqual([["a"], []]);
  });

  test("tells the coder of the failure, the open findings and people's words, and hands the findings over", () => {
    const said = event("issue.sent-back", { issue: "a", text: "Rename it.", by });
    const run = given(signed(), judging("a"), found("a"), failed("a"), said);
    expect(startAttempts(run)[0].data.feedback).toEqual(["It failed.", "S2: It is wrong.", "Rename it."]);
    expect(after(run, startAttempts).findings.F1.status).toBe("sent-back");
  });

  test("moves to the stronger model after two failures", () => {
    const stronger = (times) =>
      startAttempts(given(signed(), Array(times).fill([judging("a"), failed("a")])))[0].data.stronger;
    expect([stronger(1), stronger(2)]).toEqual([false, true]);
  });
});

test("blockIssues blocks an issue at a limit, once, and a person's unblocking starts the count afresh", () => {
  const failures = (times) => [signed(), Array(times).fill([judging("a"), failed("a")])];
  expect(blockIssues(given(failures(2)))).toEqual([]);
  expect(blockIssues(given(failures(3)))).toMatchObject([
    { data: { issue: "a", block: { limit: "identical-failures" } } },
  ]);
  expect(blockIssues(given(failures(3), blockIssues))).toEqual([]);
  expect(blockIssues(given(failures(3), blockIssues, event("issue.unblocked", { issue: "a", by })))).toEqual([]);
});
