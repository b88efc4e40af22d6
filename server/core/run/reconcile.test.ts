import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { seededRandom } from "@/e2e/support/seeded-random";
import { Simulation } from "@/e2e/support/simulate-run";
import { replay } from "./evolve";
import { stoppedIssues } from "./issues/dependencies";
import { reconcile } from "./reconcile";

const worlds = fc
  .record({
    shapes: fc.array(
      fc.record({ edges: fc.array(fc.nat(), { maxLength: 3 }), shared: fc.option(fc.nat(2), { freq: 2 }) }),
      {
        minLength: 1,
        maxLength: 9,
        size: "max",
      },
    ),
    parallel: fc.integer({ min: 1, max: 8 }),
    waitForAccepted: fc.boolean(),
    trouble: fc.constantFrom(0, 0.3, 0.6, 1),
    seed: fc.nat(),
  })
  .map(({ shapes, ...rest }) => ({
    ...rest,
    issues: shapes.map(({ edges, shared }, index) => ({
      key: `t${index}`,
      dependsOn: index === 0 ? [] : [...new Set(edges.map((edge) => `t${edge % index}`))],
      claims: [`t${index}.js`, ...(shared === null ? [] : [`shared${shared}.js`])],
    })),
  }));

const hasMerged = (issue) => issue.attempts.some(({ merged }) => merged);

function checkLanding(simulation, run, { commit, issues }) {
  expect(simulation.green, "the branch moves only to a tested tree").toContain(commit);
  expect(Object.values(run.findings).filter(({ severity, status }) => severity === "S1" && status === "open")).toEqual(
    [],
  );
  for (const [index, key] of issues.entries()) {
    const { contract, attempts, candidate } = run.issues[key];
    expect(simulation.contents.get(commit)).toContain(candidate.commit);
    expect(attempts.at(-1), `${key} is gated and reviewed`).toMatchObject({
      checks: { red: [] },
      review: { verdicts: expect.any(Array) },
      failure: null,
      submission: { commit: candidate.commit },
    });
    for (const dependency of contract.dependsOn) {
      expect(
        hasMerged(run.issues[dependency]) || issues.slice(0, index).includes(dependency),
        `${key} after ${dependency}`,
      ).toBe(true);
    }
  }
}

function checkStart(simulation, run, { issue: key, attemptBase }) {
  const { contract } = run.issues[key];
  const held = new Set([
    ...simulation.contents.get(attemptBase.onto),
    ...attemptBase.builtOn.map(({ commit }) => commit),
  ]);
  const stopped = stoppedIssues(run);
  for (const other of run.order.slice(0, run.order.indexOf(key)).map((name) => run.issues[name])) {
    const overlaps =
      !/^(merge|change)-/.test(key) && other.contract.claims.some((claim) => contract.claims.includes(claim));
    if (contract.dependsOn.includes(other.contract.key) || (overlaps && !stopped.has(other.contract.key))) {
      expect(held, `${key} starts on ${other.contract.key}`).toContain(other.candidate?.commit);
    }
  }
}

function checkPush({ target }, run, { commit }) {
  const changes = target.changesIn(commit);
  expect(
    changes.filter((change) => target.removed.has(change)),
    "nothing that was removed is pushed",
  ).toEqual([]);
  const merged = Object.values(run.issues).flatMap(({ attempts }) => attempts.filter(({ merged }) => merged));
  expect(changes, "no work is lost").toEqual(expect.arrayContaining(merged.map(({ submission }) => submission.commit)));
  expect(run.survey.defaultBranch).toBe(target.name);
}

/** No branch is ever moved but forward. */
function checkBranches({ log, target }) {
  const tips = new Map();
  let branch = log[0].data.branch;
  for (const { type, data } of log) {
    if (type === "upstream.rewritten") branch = data.branch;
    if (type !== "branch.published") continue;
    expect(target.holds(data.commit, tips.get(branch) ?? data.commit)).toBe(true);
    tips.set(branch, data.commit);
  }
}

function simulate({ seed, ...world }) {
  const simulation = new Simulation({ ...world, random: seededRandom(seed) }, (run, { type, data }) => {
    if (type === "train.landed") checkLanding(simulation, run, data);
    if (type === "attempt.started") checkStart(simulation, run, data);
    if (type === "branch.published" || type === "run.merged") checkPush(simulation, run, data);
    if (type === "run.merged") {
      expect(simulation.target.holds(data.commit, simulation.target.tip), "nothing that was added is undone").toBe(
        true,
      );
      const sinceRewrite = simulation.log.slice(
        simulation.log.findLastIndex((each) => each.type === "upstream.rewritten") + 1,
      );
      expect(sinceRewrite.map((each) => each.type)).toContain("run.approved");
      expect(run.approvals.map(({ commit }) => commit)).toEqual([data.commit]);
      expect(simulation.green).toContain(data.commit);
      const unsettled = ["unverified", "open", "disputed", "sent-back"];
      expect(
        Object.values(run.findings).filter(({ severity, status }) => severity !== "S4" && unsettled.includes(status)),
      ).toEqual([]);
    }
  });
  for (let steps = 0; simulation.step(); steps++) if (steps > 5_000) throw new Error("The run does not end.");
  checkBranches(simulation);
  return simulation;
}

test("whatever goes wrong, only tested and reviewed trees land, and every run ends", () => {
  assertProperty(
    fc.property(worlds, (world) => {
      const { run, log } = simulate(world);
      const shipped = Object.values(run.issues).some(hasMerged);
      expect(run.status).toBe(shipped ? "merged" : "cancelled");
      expect(replay(null, structuredClone(log))).toEqual(run);
      expect(reconcile(run, 0).events).toEqual([]);
    }),
    { numRuns: 50, endOnFailure: true },
  );
});

test("with no trouble every issue merges at once, within the limit on coders", () => {
  assertProperty(
    fc.property(worlds, (world) => {
      const { run, log } = simulate({ ...world, trouble: 0 });
      expect(Object.values(run.issues).map(({ status, attempts }) => [status, attempts.length])).toEqual(
        world.issues.map(() => ["merged", 1]),
      );
      let coding = 0;
      for (const { type } of log) {
        coding += Number(type === "attempt.started") - Number(type === "attempt.submitted");
        expect(coding).toBeLessThanOrEqual(world.parallel);
      }
    }),
    { numRuns: 10, endOnFailure: true },
  );
});
