import { describe, expect, test } from "vitest";
import {
  accepted,
  after,
  approved,
  BASELINE,
  blocked,
  by,
  draftOf,
  failed,
  given,
  judging,
  merged,
  merging,
  planned,
  ready,
  signed,
  signLatest,
  surveyed,
  trainOf,
} from "@/e2e/support/given-run";
import { answerQuestion } from "../amendments/answer";
import { event } from "../events";
import { dropIssue } from "../issues/acts";
import { discardPlan, editPlan, revisePlan, signPlan } from "./acts";
import { draftToEdit } from "./plan-settings";

const unsigned = [surveyed(), planned({ a: {} })];
const requested = event("plan.requested", { feedback: [], revisions: 0 });

describe("signPlan", () => {
  test("freezes the settings and the baseline, and makes the issues", () => {
    const run = given(unsigned);
    const events = signPlan(run, { version: 1, by });
    expect(events).toEqual([
      event("plan.signed", { version: 1, settings: run.survey.settings, baseline: BASELINE, by }),
    ]);
    expect(after(run, events)).toMatchObject({ order: ["a"], integration: { head: "base" } });
  });

  test.each([
    ["Pat has already signed", signed()],
    ["no plan to sign yet", [unsigned, requested]],
    ["now at version 2", [unsigned, planned({ b: {} })]],
    ["must supply `gates`", [surveyed({ gates: [] }), planned({ a: {} })]],
  ])("is refused: %s", (message, steps) => {
    expect(() => signPlan(given(steps), { version: 1, by })).toThrow(message);
  });
});

describe("signing a later version", () => {
  const revisionOf = (...steps) => signLatest(given(steps))[0].data.revision;
  const other = { objective: "Another" };

  test("leaves an unchanged issue alone", () => {
    const revision = revisionOf(signed(), judging("a"), planned({ a: {}, b: {} }));
    expect(revision).toEqual({ changed: [], dropped: [], rerunGates: null });
  });

  test("unblocks an issue whose contract changed, and tells its coder", () => {
    const run = given(signed(), judging("a"), failed("a"), blocked("a"), planned({ a: other }), signLatest);
    expect(run.issues.a).toMatchObject({ contract: other, block: null, limitsFrom: 1 });
    expect(run.issues.a.pending).toEqual([expect.stringContaining("changed this issue's contract")]);
  });

  test("does not lift the block of an S1", () => {
    const run = given(signed(), blocked("a", "s1"), planned({ a: other }), signLatest);
    expect(run.issues.a).toMatchObject({ block: { limit: "s1" }, pending: [] });
  });

  test("drops an issue that it leaves out, unless that has merged", () => {
    const { dropped } = revisionOf(signed({ a: {}, b: {}, c: {} }), merged("a"), planned({ c: {} }));
    expect(dropped).toEqual([{ issue: "b", revertsTo: null, findings: [] }]);
  });

  describe("after an issue was dropped", () => {
    const issues = { a: {}, b: { dependsOn: ["a"] }, c: {} };
    const drop = (run) => dropIssue(run, { issue: "a", reason: "No.", by });
    const statuses = (...steps) =>
      Object.values(given(signed(issues), drop, steps, signLatest).issues).map(({ status }) => status);

    test("leaves it and its dependents dropped, even where their words change", () => {
      expect(statuses(planned({ ...issues, c: other }))).toEqual(["dropped", "dropped", "waiting"]);
      expect(statuses(planned({ ...issues, a: other }))).toEqual(["dropped", "dropped", "waiting"]);
    });

    test("brings back what it restores, or what the signed version had left out", () => {
      expect(statuses(planned(issues, { restores: ["a"] }))).toEqual(["waiting", "dropped", "waiting"]);
      expect(statuses(planned({ c: {} }), signLatest, planned(issues))).toEqual(["waiting", "waiting", "waiting"]);
    });

    test("does not restore it a second time", () => {
      const run = given(signed(issues), drop, planned(issues, { restores: ["a"] }), signLatest, drop);
      expect(draftToEdit(run, run.plans[1])).toEqual(draftOf(issues));
    });

    test.each([
      ['"b" depends on "a", which was dropped', planned(issues, { restores: ["b"] })],
      ['"d" depends on "a", which was dropped', planned({ ...issues, d: { dependsOn: ["a"] } })],
      ['"c" is not a dropped issue', planned(issues, { restores: ["c"] })],
    ])("is refused: %s", (message, plan) => {
      expect(() => statuses(plan)).toThrow(message);
    });
  });

  test("with other gates, gives up the train and runs them on what has merged", () => {
    const gated = (run) => planned({ a: {}, b: {} }, { gates: [{ name: "own", run }] });
    const before = [surveyed({ gates: [] }), gated("old"), signLatest, merged("a"), accepted("b"), trainOf(["b"])];
    expect(given(before, gated("new"), signLatest)).toMatchObject({ train: null, rerunGates: ["own"] });
    expect(given(before, gated("old"), signLatest)).toMatchObject({ train: { number: 2 }, rerunGates: [] });
  });

  test("withdraws approvals", () => {
    expect(given(approved, planned({ a: {}, b: {} }), signLatest).approvals).toEqual([]);
  });
});

describe("editPlan", () => {
  const draft = draftOf({ b: {} });

  test("proposes the person's version", () => {
    expect(editPlan(given(unsigned), { version: 1, draft, by })).toEqual([event("plan.proposed", { draft, by })]);
  });

  test("carries an edit of an earlier version over to the latest", () => {
    const run = given(unsigned, planned({ a: {} }, { summary: "Newer" }));
    const edit = { version: 1, shown: draftOf({ a: {} }), draft: draftOf({ a: { title: "Mine" } }), by };
    expect(editPlan(run, edit)[0].data.draft).toMatchObject({ summary: "Newer", issues: [{ title: "Mine" }] });
  });

  test.each([
    ["The planner is at work", [unsigned, requested], draft],
    ["now at version 2", [unsigned, planned({ a: {} })], draft],
    ["being merged", merging, draft],
    ["its contract cannot change", ready, draftOf({ a: { title: "Other" } })],
  ])("is refused: %s", (message, steps, draft) => {
    expect(() => editPlan(given(steps), { version: 1, draft, by })).toThrow(message);
  });
});

test("revisePlan asks the planner, except during a merge or past a hundred versions", () => {
  const revise = (...steps) => revisePlan(given(steps), { message: "Smaller.", by });
  expect(revise(unsigned)).toEqual([event("plan.requested", { feedback: ["Smaller."], revisions: 0, by })]);
  expect(() => revise(merging)).toThrow("being merged");
  expect(() => revise(Array(100).fill(event("plan.proposed", { draft: draftOf({ a: {} }) })))).toThrow("at most 100");
});

test("discardPlan goes back to the signed version, if there is one and a later one", () => {
  const discard = (run) => discardPlan(run, { by });
  expect(given(signed(), planned({ b: {} }), discard).plans.map(({ discarded }) => discarded)).toEqual([false, true]);
  expect(given(signed(), requested, discard).planRequest).toBeNull();
  expect(() => discard(given(unsigned))).toThrow("No version has been signed");
  expect(() => discard(given(signed()))).toThrow("no unsigned version");
});

describe("answerQuestion", () => {
  const checkedAs = (verdict) => event("readiness.checked", { verdict, text: "Why?", output: "", waitsFor: [] });
  const asked = [checkedAs("ready"), event("run.triaged", { verdict: "ask", reason: "Why?" })];

  test.each([
    ["has triage run again", asked, false, { triage: null, survey: { base: "base" } }],
    ["overrules triage", asked, true, { triage: { verdict: "accept" } }],
    ["has a blocked brief surveyed again", checkedAs("blocked"), false, { readiness: null, survey: null }],
    ["overrules a block", checkedAs("blocked"), true, { readiness: { verdict: "ready" } }],
  ])("%s", (_, question, overrule, then) => {
    const run = given(surveyed(), question, (now) => answerQuestion(now, { answer: "So.", overrule, by }));
    expect(run).toMatchObject({ ...then, amendments: [{ question: "Why?", text: "So." }] });
  });

  test("is refused where nothing was asked", () => {
    expect(() => answerQuestion(given(unsigned), { answer: "So.", by })).toThrow("no open question");
  });
});
