import { describe, expect, test } from "vitest";
import {
  after,
  BASELINE,
  by,
  draftOf,
  filed,
  given,
  planned,
  signed,
  signLatest,
  surveyed,
  typesOf,
} from "@/e2e/support/given-run";
import { checkReadiness } from "@/server/core/readiness/judge-readiness";
import { event } from "../events";
import { advancePlan, doubtsAbout, planningTasks } from "./advance-plan";

const objection = ({ plans }) =>
  event("plan.reviewed", { version: plans.length, findings: [{ severity: "S2", summary: "Too big." }] });
const baseIs = (kind) =>
  event("base.checked", { version: 0, baseline: { ...BASELINE, problems: [{ gate: "test", kind, message: kind }] } });

describe("advancePlan", () => {
  test("asks for the first plan, once", () => {
    expect(advancePlan(given())).toEqual([event("plan.requested", { feedback: [], revisions: 0 })]);
    expect(advancePlan(given(advancePlan))).toEqual([]);
  });

  test("sends the plan reviewer's objections to the planner twice, and then leaves the plan to a person", () => {
    const round = [planned({ a: {} }), objection];
    expect(advancePlan(given(surveyed(), round))).toEqual([
      event("plan.requested", { feedback: ["S2: Too big."], revisions: 1 }),
    ]);
    expect(advancePlan(given(surveyed(), round, advancePlan, round))[0].data.revisions).toBe(2);
    expect(advancePlan(given(surveyed(), round, advancePlan, round, advancePlan, round))).toEqual([]);
  });

  test.each([
    ["a first plan", [], ["plan.signed"]],
    ["no plan whose base is red", baseIs("red"), []],
    ["nothing while paused", event("run.paused", { by }), []],
    ["no later version", [signLatest, planned({ b: {} })], []],
  ])("in a run that was signed in advance, signs %s", (_, steps, types) => {
    const run = after(filed({ autoSign: true }), [surveyed(), planned({ a: {} }), steps]);
    expect(typesOf(advancePlan(run))).toEqual(types);
  });

  test("signs nothing otherwise", () => {
    expect(advancePlan(given(surveyed(), planned({ a: {} })))).toEqual([]);
  });
});

test.each([
  ["a red base", [surveyed(), planned({ a: {} }), baseIs("red")], ["red"]],
  ["a red base that the first fix is to mend", [surveyed(), planned({ a: { kind: "fix" } }), baseIs("red")], []],
  ["no tests and no code", [surveyed({}, { hasCode: false }), planned({ a: {} }), baseIs("no-tests")], []],
  [
    "a gate that cannot run",
    [surveyed({}, { hasCode: false }), planned({ a: {} }), baseIs("cannot-run")],
    ["cannot-run"],
  ],
  ["an objection", [surveyed(), planned({ a: {} }), objection], ["The plan reviewer still objects. S2: Too big."]],
])("the doubts about a plan with %s", (_, steps, doubts) => {
  const run = given(steps);
  expect(doubtsAbout(run, run.plans[0], run.baseline)).toEqual(doubts);
});

describe("planningTasks", () => {
  const proposed = (fields) => [
    surveyed(),
    checkReadiness,
    event("plan.proposed", { draft: draftOf({ a: {} }), ...fields }),
  ];
  const analysed = event("plan.analysed", { version: 1, schedule: { order: ["a"] }, warnings: [] });
  const governed = [surveyed({}, { governance: ["MISSION.md"] }), checkReadiness, advancePlan];

  test.each([
    ["a new run", [], ["survey"]],
    ["a set-up to try", [surveyed({ setup: "make" }), checkReadiness], ["baseline", "readiness"]],
    ["a ready brief", [surveyed(), checkReadiness, advancePlan], ["baseline", "plan"]],
    ["a project with a mission", governed, ["baseline", "triage"]],
    ["a rejected brief", [governed, event("run.triaged", { verdict: "reject", reason: "No." })], ["baseline"]],
    ["a draft", proposed(), ["baseline", "analyse"]],
    ["the planner's analysed plan", [proposed(), analysed], ["baseline", "plan-review"]],
    ["a person's analysed plan", [proposed({ by }), analysed], ["baseline"]],
    ["a signed plan", signed(), []],
  ])("for %s", (_, steps, kinds) => {
    expect(planningTasks(given(steps)).map(({ kind }) => kind)).toEqual(kinds);
  });
});
