import { expect, test } from "vitest";
import { approved, by, given, merging, policy, ready, signed, typesOf } from "@/e2e/support/given-run";
import { assignNeed, cancelRun, pauseRun, resumeRun, retryWork, setBudget } from "./acts";
import { event } from "./events";
import { syncInbox } from "./inbox/needs";

const pause = (run) => pauseRun(run, { by });
const resume = (run) => resumeRun(run, { by });
const cancel = (run) => cancelRun(run, { by });
const retry = (run) => retryWork(run, { key: "survey", by });
const assign = (run) => assignNeed(run, { key: "merge:train1", assignee: by, by });
const budget = (name, limit) => (run) => setBudget(run, { budget: name, limit, by });
const failing = [
  event("work.requested", { id: "r.1", task: { kind: "survey" }, priority: 0 }),
  Array(7).fill(event("work.delayed", { key: "survey", reason: "Down.", until: 9, fault: true })),
  syncInbox,
];

test.each([
  ["pausing a run", pause, [], ["run.paused"]],
  ["pausing a paused run", pause, pause, []],
  ["resuming a paused run", resume, pause, ["run.resumed"]],
  ["resuming a halted run", resume, event("run.halted", { reason: "A wrong key." }), ["run.resumed"]],
  ["resuming a run whose work keeps failing", resume, failing, ["work.retried"]],
  ["resuming a running run", resume, signed(), []],
  ["cancelling a run", cancel, approved, ["run.cancelled"]],
  [
    "cancelling a merge that the forge holds up",
    cancel,
    [merging, policy({ forge: { kind: "gitea" } }), event("forge.held", { commit: "train1" })],
    ["run.cancelled"],
  ],
  ["retrying failing work", retry, failing, ["work.retried"]],
  [
    "retrying work with no verdict",
    retry,
    event("work.stuck", { key: "survey", reason: "", issue: null }),
    ["work.retried"],
  ],
  ["assigning an item of the inbox", assign, [ready, syncInbox], ["inbox.assigned"]],
  ["setting a higher budget", budget("run:usd", 160), signed(), ["budget.raised"]],
  ["setting a lower budget", budget("issue:a:tokens", 10), signed(), ["budget.lowered"]],
  ["setting the same budget", budget("run:usd", 100), signed(), []],
])("the events of %s", (_, act, steps, types) => {
  expect(typesOf(act(given(steps)))).toEqual(types);
});

test.each([
  ["cancelRun", "being merged", cancel, merging],
  ["retryWork", "no longer stuck", retry, []],
  ["assignNeed", "has been dealt with", assign, signed()],
  ["setBudget", "has not read its limits", budget("run:usd", 160), []],
  ["setBudget", 'no budget "run:hours"', budget("run:hours", 60), signed()],
])("%s is refused: %s", (_, refusal, act, steps) => {
  const run = given(steps);
  expect(() => act(run)).toThrow(refusal);
});
