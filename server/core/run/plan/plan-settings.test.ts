import { describe, expect, test } from "vitest";
import {
  after,
  BASELINE,
  by,
  draftOf,
  filed,
  given,
  judging,
  merged,
  planned,
  ready,
  signed,
  signLatest,
  surveyed,
  typesOf,
} from "@/e2e/support/given-run";
import { upcastStored } from "@/server/platform/log/upcast";
import { event } from "../events";
import { dropIssue } from "../issues/acts";
import { whyNotMerge } from "../shipping/may-merge";
import { advanceTrain } from "../train/merge-train";
import { editPlan } from "./acts";
import { advancePlan, planningTasks, signablePlan } from "./advance-plan";
import { checkPlan } from "./check-plan";
import { commitSettings, settingsToCommit } from "./commit-settings";
import { settingsSources, versionToCompare } from "./describe-plan";
import { judgeKeptGates } from "./judge-kept-gates";
import { draftToEdit, planSettings } from "./plan-settings";
import { checkPlannersSettings, completeDraft } from "./planner-draft";

const [own, lint, types] = ["test", "lint", "types"].map((name) => ({ name, run: name }));
const preview = { run: "serve", port: 3000 };
const a = { a: {} };
const edited = (fields) => (run) => editPlan(run, { version: run.plans.length, draft: draftOf(a, fields), by });
const analysed = ({ plans }) => event("plan.analysed", { ...plans[0].analysis, version: plans.length });
const tried =
  (fields) =>
  ({ plans }) =>
    event("base.checked", { version: plans.length, baseline: { ...BASELINE, ...fields } });
const lintFails = tried({ problems: [{ gate: "lint", kind: "cannot-run", message: "No lint." }] });

test("a gate that the plan adds is signed beside the repository's", () => {
  const run = given(surveyed(), planned(a, { gates: [lint] }), signLatest);
  expect(run.signed.settings.gates).toEqual([own, lint]);
  expect(run.signed.keeps).toEqual({ change: { gates: [lint] }, inFile: {}, isWhole: false, unproven: [] });
});

test("a stored plan of 0.1.0 still adds nothing to a repository that has gates", () => {
  const draft = draftOf(a, { setup: "make", gates: [lint] });
  const old = upcastStored("run:old", [{ ...event("plan.proposed", { draft }), version: 2 }]);
  const [gated, ungated] = [given(surveyed(), old), given(surveyed({ gates: [], setup: "own" }), old)];
  expect(planSettings(gated, gated.plans[0])).toEqual(gated.survey.settings);
  expect(draftToEdit(gated, gated.plans[0])).toEqual(draftOf(a));
  expect(planSettings(ungated, ungated.plans[0])).toMatchObject({ setup: "own", gates: [lint] });
});

describe("a person's settings", () => {
  const change = { setup: "make", gates: [lint], withoutGates: ["test"], preview };

  test.each([
    ["before work", [surveyed(), planned(a)]],
    ["after work has begun", signed()],
  ])("are tried on the base before they can be signed, %s", (_, steps) => {
    const run = given(steps, edited(change), analysed);
    expect([signablePlan(run), planningTasks(run)]).toEqual([null, [{ kind: "baseline", version: 2 }]]);
    expect(after(run, [tried(), signLatest]).signed.settings).toMatchObject({ setup: "make", gates: [lint], preview });
  });

  test("are tried again for a later edit only if they had failed", () => {
    const tasks = (trial) => planningTasks(given(signed(), edited(change), trial, edited(change), analysed));
    expect([tasks(tried()), tasks(lintFails)]).toEqual([[], [{ kind: "baseline", version: 3 }]]);
  });

  test("outlast the planner's next version, and are shown as that person's", () => {
    const before = given(surveyed(), planned(a), edited(change));
    const draft = completeDraft(before, draftOf({ b: {} }, { gates: [types], withoutGates: [] }));
    expect(checkPlannersSettings(before, draft)).toEqual([]);
    const run = given(surveyed(), planned(a), edited(change), event("plan.proposed", { draft }));
    expect(planSettings(run, run.plans[2])).toMatchObject({ setup: "make", gates: [lint, types], preview });
    expect(settingsSources(run, run.plans[2]).map(({ part, from, isRemoved }) => [part, from, isRemoved])).toEqual([
      ["setup", "person", false],
      ["preview", "person", false],
      ["gate:lint", "person", false],
      ["gate:types", "planner", false],
      ["gate:test", "person", true],
    ]);
  });

  test("replace the tests that a changed gate must keep, in work under way too", () => {
    const first = [
      surveyed(),
      planned(a),
      event("base.checked", { version: 0, baseline: { ...BASELINE, tests: { test: "old" } } }),
      signLatest,
    ];
    const narrowed = [edited({ gates: [{ ...own, run: "less" }] }), analysed, tried({ tests: { test: "new" } })];
    const { integration, issues } = given(first, judging("a"), narrowed, signLatest);
    expect([integration.tests, issues.a.attempts[0].submission.ontoTests]).toEqual([{ test: "new" }, { test: "new" }]);
  });

  test.each([
    ["There would be no gate", { withoutGates: ["test"] }],
    ['no gate "tset"', { withoutGates: ["tset"] }],
    ["in both", { gates: [own], withoutGates: ["test"] }],
    ["the same name", { gates: [lint, lint] }],
  ])("are refused: %s", (message, fields) => {
    expect(() => given(signed(), edited(fields))).toThrow(message);
  });
});

describe("the planner", () => {
  const problems = (fields, ...steps) => {
    const run = given(surveyed({ setup: "make", preview }), steps);
    return checkPlannersSettings(run, completeDraft(run, draftOf(a, fields))).join(" ");
  };
  const added = planned(a, { gates: [lint] });

  test.each([
    ['the gate "test"', { gates: [{ ...own, paths: ["none"] }] }, []],
    ['the gate "test"', { withoutGates: ["test"] }, []],
    ["the set-up", { setup: "" }, []],
    ["the preview", { preview: null }, []],
    ['the gate "lint"', { gates: [lint] }, [added, edited({ gates: [{ ...lint, run: "stricter" }] })]],
    ['the gate "lint"', { gates: [lint] }, [added, edited({})]],
    ['the gate "lint"', { gates: [lint] }, surveyed({}, { kept: { from: { "gate:lint": { id: "earlier" } } } })],
    ["the set-up", { setup: "make" }, surveyed({}, { inFile: { setup: "" } })],
  ])("may not change %s: %j", (part, fields, steps) => {
    expect(problems(fields, steps)).toContain(`Only a person may change ${part}`);
  });

  test("may repeat what is settled, and change a gate of its own", () => {
    expect(problems({ setup: "make", gates: [own, { ...lint, run: "other" }] }, added)).toBe("");
  });

  test("cannot excuse a gate of the repository's", () => {
    expect(problems(draftOf({ a: { enables: ["test"] } }))).toContain("not a gate that the plan adds");
  });
});

describe("an added gate that fails on the base", () => {
  const enabling = { tool: { enables: ["lint"] }, b: { dependsOn: ["tool"] } };
  const steps = [ready, planned({ ...a, ...enabling }, { gates: [lint] }), lintFails, signLatest];
  const next = (issues) =>
    advancePlan(after(filed({ autoSign: true }), [surveyed(), planned(issues, { gates: [lint] }), lintFails]));

  test("goes back to the planner, unless an issue brings its tool", () => {
    expect(next(a)).toMatchObject([
      { type: "plan.requested", data: { feedback: [expect.stringMatching(/^No lint/)] } },
    ]);
    expect(next(enabling)).toMatchObject([{ type: "plan.signed", data: { keeps: { unproven: ["lint"] } } }]);
  });

  test("makes every other issue wait for that one", () => {
    const draft = draftOf({ ...enabling, c: {} }, { gates: [lint] });
    expect(checkPlan(draft, given(surveyed()))).toEqual([expect.stringContaining("must depend on it: c.")]);
  });

  test("is not run on merged work before its tool, and nothing merges if the tool is dropped", () => {
    expect(given(steps).rerunGates).toEqual([]);
    const dropped = given(steps, (run) => dropIssue(run, { issue: "tool", reason: "No.", by }));
    expect(whyNotMerge(dropped)).toContain('The gate "lint" needs tool');
  });

  test("keeps a default branch that has moved waiting until its tool has merged", () => {
    const moved = event("upstream.moved", { commit: "tip" });
    expect(advanceTrain(given(steps, moved))).toEqual([]);
    expect(advanceTrain(given(steps, moved, merged("tool")))).toMatchObject([{ data: { upstream: "tip" } }]);
  });
});

test("a kept gate that fails on the base is put to the signer, unless its run has yet to merge", () => {
  const from = { "gate:lint": { title: "One" }, "gate:types": { title: "Two" } };
  const dropped = ["lint", "types", "proposed"].map((gate) => ({ gate, reason: "Red." }));
  expect(judgeKeptGates({ dropped, problems: [] }, { kept: { from, unproven: ["types"] } })).toMatchObject({
    dropped: [{ gate: "proposed" }, { gate: "types", reason: expect.stringContaining('"Two", has not merged') }],
    problems: [{ gate: "lint", kind: "red" }],
  });
});

test("a version's changes are shown since the signed one, however many edits lie between", () => {
  const since = (run) => versionToCompare(run, run.plans.at(-1)).version;
  const edits = [planned(a), planned(a)];
  expect(
    [given(signed(), edits), given(signed(), edits, signLatest), given(surveyed(), planned(a), edits)].map(since),
  ).toEqual([1, 1, 2]);
});

describe("committing the settings", () => {
  const start = [surveyed({}, { inFile: { gates: [own] } }), planned(a, { gates: [lint] })];
  const commit = (run) => commitSettings(run, { by });

  test("opens an issue behind the others, for what the file lacks", () => {
    const events = commit(given(start, signLatest));
    expect(typesOf(events)).toEqual(["issue.opened", "settings.requested"]);
    expect([events[0].data.after, events[1].data.change]).toEqual([["a"], { gates: [lint] }]);
  });

  test("says that there is no set-up, where a proposed one was taken out", () => {
    const run = given(surveyed({ setup: "make" }, { inFile: { gates: [own] } }), planned(a, { setup: "" }), signLatest);
    expect(settingsToCommit(run)).toEqual({ setup: "" });
  });

  test.each([
    ["Sign the plan first", []],
    ["already committing", [signLatest, commit]],
    ["already says what was signed", [signLatest, merged("a"), commit, merged("millwright-yml")]],
  ])("is refused: %s", (message, steps) => {
    expect(() => given(start, steps, commit)).toThrow(message);
  });
});
