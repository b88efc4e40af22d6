import { describe, expect, test } from "vitest";
import {
  approved,
  blocked,
  by,
  checked,
  coding,
  failed,
  found,
  given,
  judging,
  merged,
  merging,
  RED,
  ready,
  signed,
  submitted,
  typesOf,
} from "@/e2e/support/given-run";
import { event } from "../events";
import {
  commentOnIssue,
  dropIssue,
  mendIssue,
  messageCoder,
  passOnUnread,
  pauseIssue,
  quarantineTest,
  rerunGates,
  sendBack,
} from "./acts";
import { grantFile } from "./grant-file";

const onA = (act, fields) => (run) => act(run, { issue: "a", ...fields, by });
const [drop, pause] = [onA(dropIssue, { reason: "No." }), onA(pauseIssue, { paused: true })];
const [send, message] = [onA(sendBack, { text: "Again." }), onA(messageCoder, { text: "Hello." })];
const [mend, comment] = [onA(mendIssue, { branch: "mine" }), onA(commentOnIssue, { text: "Nice." })];
const rerun = onA(rerunGates, { gates: [] });
const quarantine = (run) => quarantineTest(run, { name: "flaky", reason: "It is.", by });
const stuck = [signed(), judging("a"), failed("a"), blocked("a")];

test.each([
  ["pauseIssue", "has merged", pause, ready],
  ["pauseIssue", "has been dropped", pause, [signed(), drop]],
  ["pauseIssue", 'no issue "a"', pause, signed({ b: {} })],
  ["sendBack", "being merged", send, merging],
  ["sendBack", "has been dropped", send, [signed(), drop]],
  ["sendBack", "a mend by hand", send, [stuck, mend]],
  ["mendIssue", "is not blocked", mend, [signed(), judging("a")]],
  ["dropIssue", "has merged", drop, ready],
  ["messageCoder", "has submitted", message, [signed(), submitted("a")]],
  ["messageCoder", "is blocked", message, stuck],
  ["messageCoder", "a mend by hand", message, [stuck, mend]],
  ["messageCoder", "at most 500", message, [signed(), Array(500).fill(message)]],
  ["commentOnIssue", "at most 500", comment, [signed(), Array(500).fill(comment)]],
  ["rerunGates", "not been signed", rerun, []],
  ["rerunGates", 'no gate "lint"', onA(rerunGates, { gates: ["lint"] }), ready],
  ["rerunGates", "Nothing has merged", onA(rerunGates, { issue: null, gates: [] }), signed()],
  ["rerunGates", "no commit that is waiting", rerun, [signed(), coding("a")]],
  ["rerunGates", "no commit that is waiting", rerun, [signed(), judging("a"), blocked("a", "s1")]],
  ["quarantineTest", "not been signed", quarantine, []],
])("%s is refused: %s", (_, refusal, act, steps) => {
  const run = given(steps);
  expect(() => act(run)).toThrow(refusal);
});

test("pausing, commenting and quarantining are recorded", () => {
  expect(given(signed(), pause, comment, quarantine)).toMatchObject({
    issues: { a: { paused: true, comments: [{ by, text: "Nice." }] } },
    quarantined: { flaky: { by, text: "It is." } },
  });
});

describe("sendBack", () => {
  test("passes on a person's words, and withdraws approvals", () => {
    expect(send(given(approved))).toEqual([
      event("issue.sent-back", {
        issue: "a",
        text: "Pat says: Again.",
        amendments: [{ kind: "request", text: "Again." }],
        by,
      }),
    ]);
    expect(given(approved, send).approvals).toEqual([]);
  });

  test("unblocks the issue and hands its S1s to the coder", () => {
    expect(send(given(signed(), judging("a"), found("a", { severity: "S1" }), blocked("a", "s1")))).toEqual([
      event("finding.decided", { id: "F1", status: "sent-back", issue: "a" }),
      event("issue.unblocked", { issue: "a", by }),
      event("issue.sent-back", {
        issue: "a",
        text: "S1: It is wrong.\n\nPat says: Again.",
        amendments: [{ kind: "guidance", text: "Again." }],
        by,
      }),
    ]);
  });
});

test("a mend by hand becomes the next attempt", () => {
  expect(given(stuck, mend, coding("a")).issues.a).toMatchObject({
    block: null,
    attempts: [{ mendedOn: null }, { mendedOn: "mine" }],
  });
});

describe("dropIssue", () => {
  const issues = signed({ a: {}, b: { dependsOn: ["a"] }, c: { dependsOn: ["b"] }, d: {} });

  test("also drops all that depends on the issue", () => {
    expect(drop(given(issues)).map(({ data }) => [data.issue, data.reason])).toEqual([
      ["a", "No."],
      ["b", "It depends on a, which was dropped."],
      ["c", "It depends on a, which was dropped."],
    ]);
  });

  test("keeps what the issue merged earlier, and its dependents", () => {
    const run = given(issues, merged("a"), failed("a"), judging("a"), found("a"), drop);
    expect(run.issues.a).toMatchObject({ status: "merged", candidate: { commit: "a1", merged: true }, kept: null });
    expect([run.issues.b.status, run.findings.F1.status]).toEqual(["waiting", "superseded"]);
  });
});

test("a message reaches a coder at work, and between attempts it asks for another", () => {
  expect(typesOf(message(given(signed(), coding("a"))))).toEqual(["issue.messaged"]);
  expect(typesOf(message(given(signed(), judging("a"), failed("a"))))).toEqual(["issue.messaged", "issue.sent-back"]);
});

test.each([
  [1, false, []],
  [1, true, []],
  [0, false, ["issue.sent-back"]],
  [0, true, ["issue.unblocked", "issue.sent-back"]],
])("after a coder read %i of 1 messages (gave up: %s) follows %j", (read, gaveUp, types) => {
  expect(typesOf(passOnUnread(given(signed(), coding("a"), message), "a", { read, gaveUp }))).toEqual(types);
});

test("gates run again on the head for a merged issue, and otherwise on its commit, which is judged afresh", () => {
  expect(rerun(given(ready))).toEqual([event("gate.rerun", { issue: null, gates: ["test"], by })]);
  expect(given(stuck, checked("a", { red: RED }), rerun).issues.a).toMatchObject({
    status: "judging",
    block: null,
    attempts: [{ checks: null, failure: null, revision: 1, freshGates: ["test"] }],
  });
});

test.each([
  ["/workspace/new.js", true, "You may change new.js.", ["issue.granted"]],
  ["a.js", true, "already name a.js", []],
  ["b.js", false, "claimed by the unfinished issue b", []],
  ["c.js", true, "You may change c.js.", ["issue.granted"]],
  ["millwright.yml", false, "is protected", []],
  ["*.js", false, "Name one file", []],
  ["../x.js", false, "Name one file", []],
])("a coder that asks for %s is granted it: %s", (path, granted, reason, types) => {
  const answer = grantFile(given(signed({ a: {}, b: {}, c: {} }), merged("c")), { issue: "a", path, reason: "" });
  expect([answer.granted, answer.reason, typesOf(answer.events)]).toEqual([
    granted,
    expect.stringContaining(reason),
    types,
  ]);
});

test("a manifest that another issue claims is granted, if it merges by structure", () => {
  const claims = ["package.json", "api/Cargo.toml", "setup.py"];
  const run = given(signed({ a: {}, b: { claims } }));
  expect(claims.map((path) => grantFile(run, { issue: "a", path, reason: "" }).granted)).toEqual([true, true, false]);
});
