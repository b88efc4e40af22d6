import { expect, test } from "vitest";
import {
  blocked,
  by,
  checked,
  coding,
  found,
  given,
  judging,
  planned,
  ready,
  signed,
  surveyed,
} from "@/e2e/support/given-run";
import { event } from "../events";
import { syncRunWork } from "../wanted-work";
import { syncInbox } from "./needs";

const sync = (run) => syncRunWork(run, null);
const halted = event("run.halted", { reason: "A wrong key." });
const question = event("readiness.checked", { verdict: "ready", text: "", output: "", waitsFor: [] });
const noVerdict = event("work.stuck", { key: "review:a:1", reason: "Prose.", issue: "a" });
const alert = (spent) =>
  event("budget.alerted", {
    budget: "run:usd",
    name: "The budget",
    unit: "usd",
    limit: 1,
    issue: null,
    role: null,
    spent,
  });

test.each([
  ["a new run", [], "planning", []],
  [
    "a question",
    [surveyed({ gates: [] }), question, event("run.triaged", { verdict: "ask", reason: "Why?" })],
    "needs-human",
    ["question"],
  ],
  ["a plan to sign", [surveyed(), planned({ a: {} })], "needs-human", ["sign:1"]],
  ["a coder at work", [signed(), coding("a")], "building", []],
  [
    "a blocked issue beside one that goes on",
    [signed({ a: {}, b: {} }), blocked("a"), coding("b")],
    "building",
    ["blocked:a"],
  ],
  ["a paused issue", [signed(), event("issue.paused", { issue: "a", paused: true, by })], "needs-human", ["paused:a"]],
  ["an S2 that no issue owns", [ready, found(null)], "needs-human", ["finding:F1"]],
  ["an S3 while more may come", [signed(), judging("a"), found("a", { severity: "S3" })], "building", []],
  ["the batch of S3s", [ready, found("a", { severity: "S3" })], "needs-human", ["waivers"]],
  [
    "a reviewer that gave no verdict",
    [signed(), judging("a"), checked("a"), noVerdict],
    "needs-human",
    ["stuck:review:a:1"],
  ],
  ["a budget that runs low", [signed(), coding("a"), alert(false)], "building", ["alarm:run:usd"]],
  ["a spent budget", [signed(), coding("a"), alert(true)], "needs-human", ["budget:run:usd"]],
  ["a halt before signing", halted, "failed", ["halted"]],
  ["a halt after signing", [signed(), halted], "needs-human", ["halted"]],
  ["a pause", [ready, event("run.paused", { by })], "paused", []],
  ["a head to approve", ready, "ready", ["merge:train1"]],
  ["an approved head", [ready, syncInbox, event("run.approved", { commit: "train1", by })], "merging", []],
  ["a cancelled run", [ready, syncInbox, event("run.cancelled", { by })], "cancelled", []],
])("the status and inbox for %s", (_, steps, status, keys) => {
  const run = given(steps, sync, syncInbox);
  expect([run.status, Object.keys(run.inbox)]).toEqual([status, keys]);
  expect(syncInbox(run)).toEqual([]);
});
