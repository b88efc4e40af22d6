import { expect, test } from "vitest";
import { found, given, judging, ready, signed } from "@/e2e/support/given-run";
import { event } from "../events";
import { findingsAtAcceptance, findingsAtDrop, findingsAtLastReview, findingsAtStart } from "./follow-code";

const unmerged = [signed({ a: {}, b: {} }), judging("b"), judging("a")];
const becomes = (status, issue = "a") => [{ id: "F1", status, issue }];
const decide = (rule, steps) => {
  const run = given(steps);
  return rule(run, run.issues.a);
};

test.each([
  ["an S2 goes to the coder", [unmerged, found("a")], becomes("sent-back")],
  ["an S3 on the work to be replaced is superseded", [unmerged, found("a", { severity: "S3" })], becomes("superseded")],
  ["an S3 on merged work stays", [ready, found("a", { severity: "S3" })], []],
  ["what another issue must mend stays", [unmerged, found("a", { issue: "b" })], []],
])("when an attempt starts, %s", (_, steps, changes) => {
  expect(decide(findingsAtStart, steps)).toEqual(changes);
});

test.each([
  ["what was sent back is fixed", [ready, found("a", { status: "sent-back" })], becomes("fixed")],
  [
    "so is what the checks can see again",
    [unmerged, found("a", { status: "sent-back", source: "checks" })],
    becomes("fixed"),
  ],
  [
    "what the checks found on merged work opens",
    [ready, found("a", { status: "sent-back", source: "checks" })],
    becomes("open"),
  ],
  ["an open S3 stays", [unmerged, found("a", { severity: "S3" })], []],
])("when an issue is accepted, %s", (_, steps, changes) => {
  expect(decide(findingsAtAcceptance, steps)).toEqual(changes);
});

test.each([
  [
    "a finding on its unmerged work is superseded",
    [unmerged, found("a", { status: "unverified" })],
    becomes("superseded"),
  ],
  ["one on the whole is superseded if it never merged", [unmerged, found(null, { issue: "a" })], becomes("superseded")],
  ["one on the whole goes to a person if it did", [ready, found(null, { issue: "a" })], becomes("open", null)],
  ["one on its merged work goes to a person", [ready, found("a", { status: "sent-back" })], becomes("open", null)],
  ["one on its merged work is still verified", [ready, found("a", { status: "unverified" })], []],
  ["one from another issue goes to a person", [unmerged, found("b", { issue: "a" })], becomes("open", null)],
  [
    "a waiver goes with its code",
    [unmerged, found("a", { status: "waived" })],
    [{ id: "F1", status: "superseded", issue: "a" }],
  ],
])("when an issue is dropped, %s", (_, steps, changes) => {
  expect(decide(findingsAtDrop, steps)).toEqual(changes);
});

test.each([
  ["an earlier one's finding", {}, becomes("superseded", null)],
  ["an earlier one's disputed finding", { status: "disputed" }, becomes("superseded", null)],
  ["no S1", { severity: "S1" }, []],
  ["nothing that an issue owns", { issue: "a" }, []],
  ["nothing on the same commit", { commit: "later" }, []],
  ["nothing that a train found", { source: "train" }, []],
])("a review of the whole supersedes %s", (_, fields, changes) => {
  const review = event("last-review.started", { generation: 9, base: "base", commit: "later" });
  expect(findingsAtLastReview(given(ready, found(null, fields), review))).toEqual(changes);
});
