import { describe, expect, test } from "vitest";
import {
  after as andThen,
  by,
  coding,
  filed,
  found,
  given,
  judging,
  merged,
  planned,
  signed,
  signLatest,
  surveyed,
} from "@/e2e/support/given-run";
import { awaitedRound, hearAnswer, hearChecks, hearReview } from "@/server/core/forge/hear-forge";
import { mirrorOf } from "@/server/core/forge/mirror-run";
import { event } from "../events";
import { evolve } from "../evolve";
import { dropIssue, messageCoder, sendBack } from "../issues/acts";
import { discardPlan, revisePlan } from "../plan/acts";
import { reconcile } from "../reconcile";
import { supersedingProblems } from "../reviews/criteria";
import { answerQuestion } from "./answer";
import { amendmentsFor, isRework } from "./lookup";
import { freePathMatcher } from "./place-work";
import { askQuestion, isAnyoneExpected, openQuestions } from "./questions";
import { requestChanges } from "./request-changes";

const two = [signed({ a: { claims: ["a.js", "lib"] }, b: {} }), merged("a", "b")];
const request =
  (...comments) =>
  (run) =>
    requestChanges(run, {
      commit: run.integration.head,
      comments: comments.map((each) => ({ text: "No.", ...each })),
      by,
    });
const routes = (run) => run.amendments.map(({ issue, text }) => [issue, text]);

describe("a request for changes", () => {
  test.each([
    ["the issue that it names", [{ issue: "a", file: "b.js" }], [["a", "b.js: No."]]],
    ["the issue that changed its file", [{ file: "a.js", line: 3 }], [["a", "a.js:3: No."]]],
    ["the issue that claims its file", [{ file: "lib/x.js" }], [["a", "lib/x.js: No."]]],
    ["an issue of its own, if it names no file", [{}], [["change-1", "No."]]],
    [
      "one coder, if it spans issues",
      [{ file: "a.js" }, { file: "b.js" }],
      ["a", "b"].map((key) => ["change-1", `${key}.js: No.`]),
    ],
  ])("goes to %s", (_, comments, expected) => {
    expect(routes(given(two, request(...comments)))).toEqual(expected);
  });

  test("goes to the only issue, whatever it names", () => {
    expect(routes(given(signed(), merged("a"), request({})))).toEqual([["a", "No."]]);
  });

  test("is refused for another commit than the head, and before anything has merged", () => {
    expect(() => requestChanges(given(two), { commit: "base", comments: [{ text: "No." }], by })).toThrow("has moved");
    expect(() => given(signed(), request({}))).toThrow("Nothing has merged");
  });

  test("frees its coder, short of protected files and unfinished issues' claims", () => {
    const run = given(signed({ a: {}, b: {}, c: {} }), merged("a", "b"), request({ file: "AGENTS.md" }));
    const paths = ["a.js", "new.js", "c.js", "AGENTS.md"];
    expect(paths.filter(freePathMatcher(run, run.issues["change-1"]))).toEqual(["a.js", "new.js"]);
    expect(paths.filter(freePathMatcher(run, run.issues.c))).toEqual([]);
    expect(run.issues["change-1"].contract.claims).toEqual([]);
  });

  test("keeps the S2s that are found on its work, and outlives a new plan", () => {
    const votes = [{ judge: null, counts: true, verdict: "confirmed", evidence: "" }];
    const run = given(
      two,
      request({}),
      judging("change-1"),
      found("change-1", { file: "b.js", status: "unverified", votes }),
    );
    expect(reconcile(run, 0).state.findings.F1.issue).toBe("change-1");
    const replanned = andThen(run, [planned({ a: { claims: ["a.js", "lib"] }, b: {}, c: {} }), signLatest]);
    expect(replanned.issues["change-1"].status).toBe("judging");
  });

  test("waits for the one before it, whose files it may then change", () => {
    const run = reconcile(given(two, request({ file: "a.js" }), request({ file: "b.js" })), 0).state;
    expect(routes(run).map(([issue]) => issue)).toEqual(["a", "change-1"]);
    expect([run.issues.a.status, run.issues["change-1"].status]).toEqual(["coding", "waiting"]);
    expect(freePathMatcher(run, run.issues.a)("b.js")).toBe(true);
  });

  test("gives its issue a title that cuts no word, which might be a secret", () => {
    const titleOf = (text) => given(two, request({ text })).issues["change-1"].contract.title;
    expect([`Never use ${"x".repeat(70)} here`, "x".repeat(99), "Use a.b here. And more."].map(titleOf)).toEqual([
      "Never use …",
      "Make a requested change",
      "Use a.b here",
    ]);
  });

  test("has held-out tests written again", () => {
    const written = event("issue.tests-written", { issue: "a", commit: "t", paths: ["t.js"], heard: 0 });
    const run = given(signed({ a: {} }, { heldOutTests: true }), written, merged("a"));
    expect([run, andThen(run, request({}))].map((each) => reconcile(each, 0).state.issues.a.heldOut?.commit)).toEqual([
      "t",
      undefined,
    ]);
  });

  test("from two reviewers on the forge makes two issues, one after the other, and red checks get their own", () => {
    const comments = ["kim", "lee"].map((author) => ({ id: author, author, body: "Tidy it." }));
    expect(given(two, (run) => hearReview(run, comments)).issues["change-2"].after).toEqual(["change-1"]);
    const red = given(two, (run) => hearChecks(run, "train1", [{ name: "ci", log: "Boom.", inherited: false }]));
    expect([red.issues["change-1"].pending, red.amendments]).toEqual([[expect.stringContaining("Boom.")], []]);
    expect(freePathMatcher(red, red.issues["change-1"])("package.json")).toBe(false);
  });

  test("is found in what 0.1.0 told a coder, unless that was a finding", () => {
    const old = (text) => ({ ...event("issue.sent-back", { issue: "a", text, by }), version: 1, at: 0 });
    const texts = ["Pat says: Rename it.", "Pat says: Please mend this. S3: Slow.", "Pat asks you to try again."];
    expect(routes(evolve(given(two), texts.map(old)))).toEqual([["a", "Rename it."]]);
  });
});

test("only a later amendment that stands can supersede a criterion", () => {
  const run = given(
    signed(),
    (now) => revisePlan(now, { message: "Other.", by }),
    (now) => discardPlan(now, { by }),
    merged("a"),
    request({}, {}),
  );
  const criteria = [{ request: null }, { request: "A3" }];
  const problems = (criterion, supersededBy) =>
    supersedingProblems(run, criteria, [{ criterion, supersededBy }]).length;
  expect([problems(1, "A2"), problems(1, "A1"), problems(1, "A9"), problems(2, "A2"), problems(2, "A3")]).toEqual([
    0, 1, 1, 1, 1,
  ]);
});

test("a message to the planner reaches coders once it is signed, and yields to a contract that was written later", () => {
  const told = given(signed({ a: {}, b: {} }), (run) => revisePlan(run, { message: "CHF.", by }));
  expect(amendmentsFor(told, [told.issues.a])).toEqual([]);
  const run = andThen(told, [planned({ a: { criteria: ["EUR"] }, b: {} }), signLatest]);
  const amendments = amendmentsFor(run, [run.issues.a, run.issues.b]);
  const problems = (issue) => supersedingProblems({ amendments }, [{ issue }], [{ criterion: 1, supersededBy: "A1" }]);
  expect([problems("a").length, problems("b").length]).toEqual([1, 0]);
});

describe("a question", () => {
  const ask = (issue, choices) => (run) =>
    askQuestion(run, { issue, question: `Why ${issue}?`, choices, leftToAgent: false });
  const asking = [signed({ a: {}, b: {}, c: {} }), ["a", "b", "c"].map(coding), ask("a", ["2", "Four"]), ask("b")];
  const answer = (fields) => (run) => answerQuestion(run, { answer: "So.", ...fields, by });

  test("holds only its own work", () => {
    const { work, inbox, status } = reconcile(given(asking), 0).state;
    expect([Object.keys(work), Object.keys(inbox), status]).toEqual([
      ["code:c:1"],
      ["question:Q1", "question:Q2"],
      "building",
    ]);
  });

  test.each([
    ["its id", answer({ question: "q1" }), "So."],
    ["its issue, and a choice's number", answer({ question: "a", answer: "1" }), "2"],
    ["a number that is a choice itself", answer({ question: "a", answer: "2" }), "2"],
    ["a message to the coder", (run) => messageCoder(run, { issue: "a", text: "So.", by }), "So."],
    ["sending the issue back", (run) => sendBack(run, { issue: "a", text: "So.", by }), "So."],
  ])("is answered by %s", (_, act, text) => {
    expect(given(asking, act).amendments).toMatchObject([{ kind: "answer", issue: "a", question: "Why a?", text }]);
  });

  test("must be named where several are open, and is answered once", () => {
    expect(() => given(asking, answer({}))).toThrow("Q1 (a), Q2 (b)");
    expect(() => given(asking, answer({ question: "Q1" }), answer({ question: "Q1" }))).toThrow(
      "Pat has already answered",
    );
  });

  test("does not let its coder change the tests of other issues", () => {
    const run = given(asking, answer({ question: "a" }));
    expect(isRework(run, run.issues.a, { number: 1 })).toBe(false);
  });

  test("lapses with its work", () => {
    const run = given(asking, (now) => dropIssue(now, { issue: "a", reason: "No.", by }));
    expect(openQuestions(run).map(({ id }) => id)).toEqual(["Q2"]);
  });

  test("goes to nobody in a run that signs itself, or from an agent that keeps asking", () => {
    expect(isAnyoneExpected(andThen(filed({ autoSign: true }), surveyed()), null)).toBe(false);
    const run = given(signed({ a: {}, b: {} }), coding("a"), Array(10).fill(ask("a")));
    expect(["a", "b"].map((key) => isAnyoneExpected(run, key))).toEqual([false, true]);
  });

  test("is put on the forge's issue, one at a time, where a reply answers it", () => {
    const run = given(asking);
    const reply = [{ id: "7", author: "kim", body: "Four" }];
    expect(mirrorOf(run).text).toMatch(/The coder of a has a question.*> Why a\?.*2\. Four.*1 more question/s);
    expect(hearAnswer(run, reply)).toEqual([]);
    const heard = andThen(run, [
      event("forge.asked", { round: awaitedRound(run), comments: [] }),
      (now) => hearAnswer(now, reply),
    ]);
    expect(heard.amendments).toMatchObject([{ by: { name: "kim" }, issue: "a", text: "Four" }]);
    expect([mirrorOf(heard).text, hearAnswer(heard, [{ ...reply[0], id: "8" }])]).toEqual([
      expect.stringContaining("Why b?"),
      [],
    ]);
  });
});
