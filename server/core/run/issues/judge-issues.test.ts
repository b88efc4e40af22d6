import { describe, expect, test } from "vitest";
import {
  by,
  checked,
  coding,
  failed,
  found,
  given,
  judging,
  RED,
  ready,
  reviewed,
  signed,
  submitted,
  typesOf,
} from "@/e2e/support/given-run";
import { event } from "../events";
import { blameFor, conflicted, judgeIssues } from "./judge-issues";

const green = [signed(), judging("a"), checked("a"), reviewed("a")];

describe("judgeIssues", () => {
  test("makes a submission the candidate once it has passed the contract checks", () => {
    expect(judgeIssues(given(signed(), submitted("a")))).toEqual([event("attempt.contract-passed", { issue: "a" })]);
  });

  test("accepts a green, reviewed commit, whatever its S3s, and what was sent back is then fixed", () => {
    expect(judgeIssues(given(green, found("a", { severity: "S3" }), found("a", { status: "sent-back" })))).toEqual([
      event("issue.accepted", { issue: "a", findings: [{ id: "F2", status: "fixed", issue: "a" }] }),
    ]);
  });

  test.each([
    ["the review", [signed(), judging("a"), checked("a")]],
    ["the gates", [signed(), judging("a"), reviewed("a")]],
    ["a verifier", [green, found("a", { status: "unverified" })]],
    ["a person, where the judges disagree", [green, found("a", { status: "disputed" })]],
  ])("waits for %s", (_, steps) => {
    expect(judgeIssues(given(steps))).toEqual([]);
  });

  test.each([
    ["contract", "It is wrong.", true, [signed(), submitted("a"), found("a", { source: "contract" })]],
    ["gate", "1 is not 2", true, [signed(), judging("a"), checked("a", { red: RED })]],
    ["review", "It is wrong.", true, [signed(), judging("a"), found("a")]],
    ["review", "Late.", true, [ready, found(null, { issue: "a", summary: "Late." })]],
    ["person", "Again.", false, [green, event("issue.sent-back", { issue: "a", text: "Again.", by })]],
  ])("fails an attempt for the cause %s, saying: %s", (cause, text, counted, steps) => {
    expect(judgeIssues(given(steps))).toMatchObject([
      {
        type: "attempt.failed",
        data: { issue: "a", failure: { cause, counted, text: expect.stringContaining(text) } },
      },
    ]);
  });

  test("blocks an issue for as long as it has an open S1", () => {
    const s1 = [green, found("a", { severity: "S1" })];
    const dismissed = event("finding.ruled", { id: "F1", status: "dismissed", reason: "No.", commit: "a1", by });
    expect(judgeIssues(given(s1))).toEqual([
      event("issue.blocked", { issue: "a", block: { limit: "s1", reason: "It is wrong." } }),
    ]);
    expect(judgeIssues(given(s1, judgeIssues))).toEqual([]);
    expect(judgeIssues(given(s1, judgeIssues, dismissed))).toEqual([event("issue.unblocked", { issue: "a" })]);
  });
});

test.each([
  ["nobody", "its gates are green", checked("b")],
  ["unknown", "what it is built on is not gated yet", checked("b", { red: RED })],
  ["coder", "what it is built on is green", [checked("a"), checked("b", { red: RED })]],
  ["unknown", "its base is red too", [checked("a"), checked("b", { red: RED, inherited: true })]],
  ["stale", "what it is built on was replaced", [checked("b", { red: RED }), failed("a"), judging("a")]],
])("a dependent's blame is %s when %s", (blame, _, steps) => {
  const run = given(signed({ a: {}, b: { dependsOn: ["a"] } }), judging("a"), judging("b"), steps);
  expect(blameFor(run, run.issues.b, new Set())).toBe(blame);
});

describe("conflicted", () => {
  const conflict = (...steps) => conflicted(given(steps), { key: "a", commit: "a1", files: ["a.js"] });

  test("withdraws the candidate and sends it back, at no cost in attempts", () => {
    expect(conflict(green)).toMatchObject([
      { type: "attempt.failed", data: { failure: { cause: "conflict", counted: false } } },
      event("issue.conflicted", { issue: "a", files: ["a.js"] }),
    ]);
  });

  test("only withdraws a candidate whose coder is at work again", () => {
    expect(typesOf(conflict(green, failed("a"), coding("a")))).toEqual(["issue.conflicted"]);
  });

  test("ignores a commit that has been replaced or has merged", () => {
    expect([conflict(green, failed("a"), judging("a")), conflict(ready)]).toEqual([[], []]);
  });
});
