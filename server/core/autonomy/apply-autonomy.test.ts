import { expect, test } from "vitest";
import { simulateUntil } from "@/e2e/support/simulate-until";
import { changePolicy } from "@/server/core/run/shipping/acts";
import { projectSettingsSchema } from "@/server/core/settings/project-settings";
import { findBudget } from "../run/budgets";
import { event } from "../run/events";
import { applyAutonomy, whyNotApproveByPolicy, whyNotSignByPolicy } from "./apply-autonomy";
import { POLICY_ID } from "./autonomy-settings";

const setBy = { id: "ada", name: "Ada" };

function ready(level = "lights-out") {
  const run = structuredClone(simulateUntil(({ status }) => status === "ready", { autonomy: { level, setBy } }).run);
  run.size = { commit: run.integration.head, lines: 400, files: ["src/a.js"], selfReviewed: false };
  return run;
}
const acts = (run) => applyAutonomy(run).map(({ type }) => type);

test("only lights out approves, in the name of whoever set it", () => {
  expect([acts(ready("by-hand")), acts(ready("sign"))]).toEqual([[], []]);
  expect(applyAutonomy(ready())).toMatchObject([
    { type: "autonomy.applied", data: { autonomy: { setBy } } },
    { type: "run.approved", data: { by: { name: "The policy that Ada set" } } },
  ]);
});

test.each([
  ["401 lines", (run) => (run.size.lines = 401)],
  ["not been measured", (run) => (run.size.commit = "older")],
  ["its own work", (run) => (run.size.selfReviewed = true)],
  ["dependency", (run) => run.size.files.push("web/package.json")],
  ["dependency", (run) => run.size.files.push("package-lock.json")],
  ...["src/Auth.ts", "auth/x.go", "db/migrations/1.rb", "Dockerfile", ".github/workflows/ci.yml"].map((path) => [
    `sensitive ${path}`,
    (run) => run.size.files.push(path),
  ]),
  ["is open", (run) => (run.findings.F1 = { id: "F1", severity: "S4", status: "open" })],
  ["is waived", (run) => (run.findings.F1 = { id: "F1", severity: "S3", status: "waived", ruling: {} })],
  ["allowed to fail", (run) => (run.quarantined = { flaky: {} })],
  ["allowed to fail", (run) => (run.signed.baseline.alreadyRed = { test: ["old"] })],
  ["No gate", (run) => (run.signed.settings.gates = [])],
  ["dropped", (run) => (run.issues.b.status = "dropped")],
  ["retires", (run) => (run.issues.b.contract.retires = ["old"])],
  ["two approvers", (run) => (run.policy.secondApprover = true)],
])("lights out leaves the merge to a person: %s", (reason, change) => {
  const run = ready();
  change(run);
  expect(whyNotApproveByPolicy(run)).toContain(reason);
  expect(acts(run)).toEqual([]);
});

test("turning lights out off takes its approval back", () => {
  const simulation = simulateUntil(({ status }) => status === "ready", { autonomy: { level: "lights-out", setBy } });
  simulation.apply([event("branch.measured", ready().size)]);
  expect(simulation.run.status).toBe("merging");
  simulation.apply(changePolicy(simulation.run, { policy: projectSettingsSchema.parse({}), by: setBy }));
  expect(simulation.run).toMatchObject({ status: "ready", approvals: [] });
});

test.each([
  ["1,000,000 tokens, over 999,999", (run) => (run.policy.autonomy.signTokens = 999_999)],
  ["protected millwright.yml", (run) => run.plans[0].draft.issues[0].claims.push("millwright.yml")],
  ["Ada wrote it", (run) => (run.plans[0].author = setBy)],
  [
    "changes the set-up, the gates",
    (run) =>
      Object.assign(run.plans[0], {
        baseline: run.baseline,
        draft: { ...run.plans[0].draft, gates: [{ name: "lint", run: "lint" }] },
      }),
  ],
  ["supplies the gates", (run) => (run.survey.settings.gates = [])],
])("a plan is signed under the budget, but not: %s", (reason, change) => {
  const run = { ...ready("sign"), signed: null };
  run.policy.autonomy.signTokens = 1_000_000;
  expect(acts(run)).toEqual(["autonomy.applied", "plan.signed"]);
  change(run);
  expect(whyNotSignByPolicy(run, run.plans[0])).toContain(reason);
  expect(acts(run)).toEqual([]);
});

test("issues that a policy signed can spend no more than it may sign for", () => {
  const limits = (run) => Object.keys(run.issues).map((key) => findBudget(run, `issue:${key}:tokens`).limit);
  const run = ready("sign");
  for (const { contract } of Object.values(run.issues)) contract.budget = undefined;
  run.signed.settings.limits.issueTokens = undefined;
  run.signed.by = { id: POLICY_ID, name: "The policy" };
  run.issues.a.contract.budget = 300_000;
  expect(limits(run)).toEqual([300_000, 1_700_000]);
  run.signed.by = setBy;
  expect(limits(run)).toEqual([300_000, 15_000_000]);
});
