import { expect, test } from "vitest";
import { approved, blocked, by, found, given, judging, merged, merging, ready, signed } from "@/e2e/support/given-run";
import { event } from "../events";
import { dismissFinding, revokeWaiver, sendFindingBack, waiveFindings } from "./acts";

const waive = (run) => waiveFindings(run, { ids: ["F1", "F1"], reason: "Fine.", by });
const revoke = (run) => revokeWaiver(run, { id: "F1", by });
const dismiss = (run) => dismissFinding(run, { id: "F1", reason: "A dummy.", by });
const send = (run, issue) => sendFindingBack(run, { id: "F1", issue, by });
const s3 = found("a", { severity: "S3" });

test.each([
  ["waiveFindings", "only an S3 or S4", waive, [ready, found("a")]],
  ["waiveFindings", "F1 is waived, by Pat", waive, [ready, s3, waive]],
  ["waiveFindings", 'no finding "F1"', waive, ready],
  ["revokeWaiver", "is not waived", revoke, [ready, s3]],
  ["revokeWaiver", "being merged", revoke, [merging, s3, waive]],
  ["dismissFinding", "F1 is sent-back", dismiss, [ready, found("a", { status: "sent-back" })]],
  ["sendFindingBack", "F1 is fixed", send, [ready, found("a", { status: "fixed" })]],
  ["sendFindingBack", "Name the issue", send, [ready, found(null, { severity: "S1" })]],
])("%s is refused: %s", (_, refusal, act, steps) => {
  const run = given(steps);
  expect(() => act(run)).toThrow(refusal);
});

test("a waiver names the commit that the person saw: the issue's, or the head once it has merged", () => {
  const waiver = (commit) => [event("finding.ruled", { id: "F1", status: "waived", reason: "Fine.", commit, by })];
  expect(waive(given(signed(), judging("a"), s3))).toEqual(waiver("a1"));
  expect(waive(given(ready, s3))).toEqual(waiver("train1"));
});

test("revoking a waiver opens the finding and withdraws approvals", () => {
  expect(given(approved, s3, waive, revoke)).toMatchObject({
    findings: { F1: { status: "open", ruling: null } },
    approvals: [],
  });
});

test.each([
  ["an open S1", found("a", { severity: "S1" })],
  ["a finding that a coder gave up on", [found("a", { status: "sent-back" }), blocked("a")]],
])("%s can be dismissed", (_, steps) => {
  const { F1 } = given(signed(), judging("a"), steps, dismiss).findings;
  expect(F1).toMatchObject({ status: "dismissed", ruling: { by, text: "A dummy." } });
});

test.each([
  ["that the person names", { issue: "b" }, "a", "a"],
  ["that owns it", { issue: "a", file: "b.js" }, null, "a"],
  ["that changed its file", { file: "a.js" }, null, "a"],
])("a finding is sent back to the issue %s", (_, fields, named, issue) => {
  expect(send(given(signed({ a: {}, b: {} }), merged("a", "b"), found(null, fields)), named)).toEqual([
    event("finding.decided", { id: "F1", status: "sent-back", issue, by }),
    event("issue.sent-back", { issue, text: expect.stringContaining("It is wrong."), by }),
  ]);
});

test("a finding that belongs to no issue gets one of its own, and is no amendment", () => {
  const run = given(signed({ a: {}, b: {} }), merged("a", "b"), found(null), (now) =>
    sendFindingBack(now, { id: "F1", by }),
  );
  expect(run.findings.F1).toMatchObject({ status: "sent-back", issue: "change-1" });
  expect([run.issues.b.pending, run.amendments]).toEqual([[], []]);
});
