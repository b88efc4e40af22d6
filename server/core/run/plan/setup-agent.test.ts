import { expect, test } from "vitest";
import { after, BASELINE, by, draftOf, filed, given, planned, surveyed } from "@/e2e/support/given-run";
import { event } from "../events";
import { allowHost } from "../inbox/allow-host";
import { advancePlan, planningTasks, signablePlan } from "./advance-plan";
import { checkSetupChange, judgeTrial } from "./judge-setup";
import { planSettings } from "./plan-settings";
import { advanceSetup, doubtsAboutMending } from "./setup-agent";

const none = { count: 0, files: [] };
const green = { ...BASELINE, passedTests: 5, testFiles: { total: 4, neverRan: none, unknown: none } };
const problem = (gate, kind) => ({ ...green, problems: [{ gate, kind, message: "It failed." }] });
const checked = (baseline) => event("base.checked", { version: 0, baseline });
const proposed = (settings = {}, survey = {}) =>
  surveyed({ setup: "install", ...settings }, { proposed: true, lacksGates: false, inFile: {}, ...survey });
const failing = [proposed(), planned({ a: {} }), checked(problem(null, "cannot-run")), advanceSetup];
const noGates = [proposed({ gates: [], setup: undefined }, { lacksGates: true })];
const gaveUp = event("setup.ended", { how: "gave-up", reason: "No.", hosts: [] });

function mended(change, doubts = []) {
  return [
    event("setup.tried", { change, baseline: green, refusals: [], doubts }),
    ({ plans }) => event("setup.ended", { how: "mended", reason: "Why", trial: 0, plans: plans.length }),
  ];
}

test.each([
  [true, "a proposed set-up fails", [proposed(), checked(problem(null, "cannot-run"))]],
  [true, "a proposed gate finds none of the tests", [proposed(), checked(problem("test", "no-tests"))]],
  [true, "nothing was proposed for the tests", noGates],
  [false, "the base is green", [proposed(), checked(green)]],
  [false, "there are no tests", [proposed(), checked({ ...problem("test", "no-tests"), testFiles: { total: 0 } })]],
  [
    false,
    "the file's set-up fails",
    [proposed({}, { inFile: { setup: "install" } }), checked(problem(null, "cannot-run"))],
  ],
  [false, "the file's gate is red", [proposed({}, { inFile: { gates: [] } }), checked(problem("test", "red"))]],
  [
    false,
    "an earlier release began the run",
    [proposed({}, { lacksGates: undefined }), checked(problem(null, "cannot-run"))],
  ],
])("it is %s that the agent is called where %s", (isCalled, _, steps) => {
  expect(advanceSetup(given(steps)).length > 0).toBe(isCalled);
});

test("the plan waits for the agent, and --yes signs only what raised no doubt", () => {
  const run = after(filed({ autoSign: true }), failing);
  expect([signablePlan(run), planningTasks(run)]).toEqual([null, [{ kind: "setup", round: 1 }]]);
  const [signature] = advancePlan(after(run, mended({ setup: "better" })));
  expect(signature.data).toMatchObject({ settings: { setup: "better" }, keeps: { change: { setup: "better" } } });
  expect(advancePlan(after(run, mended({ setup: "better" }, ["It runs less."])))).toEqual([]);
});

test("a person's edit calls the agent off, and wins over what it submitted", () => {
  const edit = event("plan.proposed", { draft: draftOf({ a: {} }, { setup: "mine" }), by });
  expect(given(failing, edit, advanceSetup).setupAgent.outcome.how).toBe("stopped");
  const run = given(failing, mended({ setup: "better", prepare: "make" }, ["It runs less."]), edit);
  expect(doubtsAboutMending(run)).toEqual([expect.stringContaining("It runs less.")]);
  expect(planSettings(run, run.plans[1])).toMatchObject({ setup: "mine", prepare: "make" });
});

test("the agent's gates replace the planner's guesses, and without either the planner is asked for some", () => {
  const gates = (run) => [{ name: "test", run }];
  const run = given(
    noGates,
    planned({ a: {} }, { gates: gates("guess") }),
    advanceSetup,
    mended({ gates: gates("tried") }),
  );
  expect(planSettings(run, run.plans[0]).gates).toEqual(gates("tried"));
  const [request] = advancePlan(given(noGates, planned({ a: {} }), advanceSetup, gaveUp));
  expect(request.data.feedback[0]).toContain("must supply `gates`");
});

test("allowing a host gives the agent a new round", () => {
  const allow = (run) => allowHost(run, { host: "files.example", by });
  const refused = event("host.refused", { host: "files.example" });
  const run = given(failing, refused, gaveUp, allow, checked(problem(null, "cannot-run")), advanceSetup);
  expect(planningTasks(run)).toEqual([{ kind: "setup", round: 2 }]);
});

test("what people declared can be added to, and not changed", () => {
  const inFile = { setup: "install", env: { TZ: "UTC" }, services: [] };
  const kept = { from: { "gate:test": { id: "r", title: "Earlier" } } };
  const run = given(proposed({ env: { TZ: "UTC", CI: "1" } }, { inFile, kept }));
  expect(checkSetupChange(run, { setup: "install", env: { TZ: "UTC", N: "1" }, packages: ["jq"] })).toEqual([]);
  const changes = [
    { setup: "" },
    { env: { TZ: "CET" } },
    { services: ["redis"] },
    { gates: [{ name: "test", run: "x" }] },
  ];
  for (const change of changes)
    expect(checkSetupChange(run, change)).toEqual([expect.stringContaining("Only a person")]);
});

test.each([
  [{}, {}, undefined],
  [{ withoutGates: ["lint"] }, {}, 'drop the gate "lint"'],
  [{}, { passedTests: 4 }, "4, against 5"],
  [{}, { testFiles: { ...green.testFiles, neverRan: { count: 1, files: ["a"] } } }, "1 of 4 test files"],
  [{}, { alreadyRed: { test: [..."abcdef"] } }, "6 tests would be excused"],
  [{}, { ignoredSteps: { lint: ["eslint"] } }, "ignores the failure of eslint"],
  [{}, { regenerated: ["test/a.js"] }, "rewrites tracked files"],
])("the doubts about %j with %j", (change, found, doubt) => {
  const trial = { change, baseline: { ...green, ...found }, passesWithoutTests: false };
  expect(judgeTrial(given(failing), trial).doubts).toEqual(doubt ? [expect.stringContaining(doubt)] : []);
});
