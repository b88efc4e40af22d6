import { expect, test } from "vitest";
import { simulateUntil } from "@/e2e/support/simulate-until";
import { whyNotMerge } from "@/server/core/run/shipping/may-merge";
import { evidenceStamp, wronglyQueued } from "@/server/core/run/shipping/pull-request";
import { event } from "../run/events";
import { hearChecks, hearPausedLabel, hearReview } from "./hear-forge";
import { issueNumberOf } from "./issue-address";

/** Plays the factory until it rests. */
function settle(simulation) {
  for (let { run } = simulation; Object.keys(run.work).length > 0; { run } = simulation) {
    const pull = { number: 1, url: "", head: run.integration.head, stamp: evidenceStamp(run) };
    if (run.work[`propose:${run.forge.proposals + 1}`]) simulation.apply([event("forge.proposed", pull)]);
    else simulation.step();
  }
  return simulation;
}
const proposed = () => settle(simulateUntil(({ status }) => status === "ready", { forge: { kind: "gitea" } }));
const attempts = ({ run }) => run.issues.a.attempts.length + run.issues.b.attempts.length;

function report(simulation, failed) {
  simulation.apply(hearChecks(simulation.run, simulation.run.integration.head, failed));
  return settle(simulation).run;
}

test("checks that stay red go to a coder three times, and then to a person", () => {
  const simulation = proposed();
  for (let round = 0; round < 6; round++) report(simulation, [{ name: "ci", log: "E42", inherited: false }]);
  expect(attempts(simulation)).toBe(2 + 3);
  expect(simulation.run).toMatchObject({ status: "needs-human", inbox: { forge: { kind: "forge" } } });
  expect(whyNotMerge(simulation.run)).toBe("The forge's checks are red: ci.");
  expect(report(simulation, []).status).toBe("ready");
});

test("a check that is red on the default branch too costs no attempt", () => {
  const simulation = proposed();
  expect(report(simulation, [{ name: "ci", log: null, inherited: true }]).inbox.forge.detail).toContain(
    "default branch",
  );
  expect(attempts(simulation)).toBe(2);
});

test("a review comment goes once, to the issue that changed its file", () => {
  const simulation = proposed();
  const comments = [{ id: "1", author: "ada", body: "Rename it.", path: "a" }];
  for (let round = 0; round < 2; round++) {
    simulation.apply(hearReview(simulation.run, comments));
    settle(simulation);
  }
  expect([simulation.run.issues.a.attempts.length, attempts(simulation)]).toEqual([2, 3]);
});

test("a comment stays unheard until a person has dealt with an open S1", () => {
  const { run } = proposed();
  const hear = (status) =>
    hearReview({ ...run, findings: { F1: { id: "F1", severity: "S1", status, issue: "a" } } }, [
      { id: "1", author: "ada", body: "Any news?", path: "a" },
    ]).map(({ type }) => type);
  expect(hear("open")).toEqual([]);
  expect(hear("dismissed")).toEqual(["forge.heard", "issue.sent-back"]);
});

test.each([
  ["a comment", (run) => hearReview(run, [{ id: "1", author: "ada", body: "Wait, rename it." }])],
  ["a pause", (run) => hearPausedLabel(run, { present: true, addedBy: "ada" })],
])("%s takes an approved commit out of the merge queue", (_, withdraw) => {
  const simulation = proposed();
  const commit = simulation.run.integration.head;
  simulation.apply([
    event("run.approved", { commit, by: { id: "pat", name: "Pat" } }),
    event("forge.held", { commit, reason: "Queued.", needsPerson: false, queued: true }),
  ]);
  expect(wronglyQueued(simulation.run)).toBeNull();
  simulation.apply(withdraw(simulation.run));
  expect(wronglyQueued(simulation.run)).toBe(commit);
  simulation.apply([event("forge.dequeued", { commit })]);
  expect(simulation.run.forge.hold).toBeNull();
});

test("someone without write access cannot end a pause by taking its label off", () => {
  const simulation = proposed();
  simulation.apply(hearPausedLabel(simulation.run, { present: true, addedBy: "ada" }));
  simulation.apply(hearPausedLabel(simulation.run, { present: false, addedBy: null, removedByOutsider: true }));
  expect(simulation.run).toMatchObject({ paused: true, forge: { pausedLabel: false } });
});

test("the paused label pauses only when someone with write access adds it", () => {
  const simulation = proposed();
  const hear = (present, addedBy) => {
    simulation.apply(hearPausedLabel(simulation.run, { present, addedBy }));
    return simulation.run.paused;
  };
  expect([hear(true, null), hear(false, null), hear(true, "ada"), hear(false, null)]).toEqual([
    false,
    false,
    true,
    false,
  ]);
});

test.each([
  ["https://github.com/Acme/app/issues/7#issuecomment-1", "git@github.com:acme/app.git", 7],
  ["http://host:3000/git/acme/app/issues/7/", "http://host:3000/git/acme/app.git", 7],
  ["https://github.com/acme/other/issues/7", "https://github.com/acme/app", null],
  ["https://example.com/acme/app/issues/7", "https://github.com/acme/app", null],
  ["https://github.com/acme/app/issues/7", "/home/me/app", null],
  ["acme/app/issues/7", "https://github.com/acme/app", null],
])("%s in %s is issue %s", (url, origin, number) => {
  expect(issueNumberOf({ url, origin })).toBe(number);
});
