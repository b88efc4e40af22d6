import { describe, expect, test } from "vitest";
import {
  after,
  BASELINE,
  blocked,
  by,
  coding,
  found,
  given,
  judging,
  planned,
  policy,
  ready,
  signed,
  surveyed,
  typesOf,
} from "@/e2e/support/given-run";
import { askQuestion } from "../amendments/questions";
import { event } from "../events";
import { dropIssue } from "../issues/acts";
import { planningTasks } from "../plan/advance-plan";
import { syncRunWork } from "../wanted-work";
import { allowHost } from "./allow-host";
import { syncInbox } from "./needs";
import { offersFor } from "./offers";

const host = "cdn.example";
const hosts = [host];
const refused = event("host.refused", { host });
const unbuilt = event("readiness.checked", { verdict: "blocked", text: "It failed.", output: "", waitsFor: [] });
const problems = [{ gate: "test", kind: "cannot-run", message: "`setup` failed." }];
const doubted = [
  surveyed(),
  planned({ a: {} }),
  event("base.checked", { version: 0, baseline: { ...BASELINE, problems } }),
];
const asks = (run) => askQuestion(run, { issue: "a", question: "Which?", choices: ["This"], leftToAgent: false });
const s3 = found("a", { severity: "S3" });

test.each([
  [
    "a coder's question",
    [signed(), coding("a"), refused, asks],
    { question: { id: "Q1", text: "Which?", choices: ["This"] } },
  ],
  ["a base that cannot be set up", [surveyed(), refused, unbuilt], { hosts }],
  ["a plan without doubts", [surveyed(), refused, planned({ a: {} })], {}],
  ["a plan with doubts", [doubted, refused], { hosts, revise: true }],
  ["a blocked issue", [signed(), judging("a"), refused, blocked("a")], { hosts, revise: true, mend: true }],
  [
    "a host that is allowed by now",
    [signed(), refused, policy({ allowedHosts: hosts }), blocked("a")],
    { revise: true },
  ],
  ["an issue stopped by an S1", [signed(), refused, blocked("a", "s1")], {}],
  ["an S2 that no issue owns", [ready, found(null)], {}],
  ["an S1 that no issue owns", [ready, found(null, { severity: "S1" })], { needsIssue: true }],
  ["S3s that alone stand in the way", [ready, s3], { approval: { commit: "train1", waives: ["F1"] } }],
  ["S3s beside an S2", [ready, s3, found(null)], {}],
  ["a fault", [signed(), event("run.halted", { reason: "A wrong key." })], {}],
  [
    "a run whose issues are all dropped",
    [signed(), (run) => dropIssue(run, { issue: "a", reason: "No.", by })],
    { revise: true },
  ],
])("what is offered for %s", (_, steps, offers) => {
  const run = given(steps, (now) => syncRunWork(now, null), syncInbox);
  expect(offersFor(run, Object.values(run.inbox).at(-1))).toEqual(offers);
});

describe("allowHost", () => {
  const allow = (run, issue?) => allowHost(run, { host, issue, by });

  test("has the base looked at again only where it failed", () => {
    const next = (steps) => planningTasks(given(steps, refused, allow)).map(({ kind }) => kind);
    expect([[surveyed(), unbuilt], doubted, [surveyed(), planned({ a: {} })]].map(next)).toEqual([
      ["survey"],
      ["baseline"],
      [],
    ]);
  });

  test("tries again the issue named, or each blocked one, but never one that an S1 stops", () => {
    const run = given(signed({ a: {}, b: {}, c: {} }), refused, blocked("a"), blocked("b"), blocked("c", "s1"));
    const stillBlocked = (events) => Object.keys(run.issues).filter((key) => after(run, events).issues[key].block);
    expect([stillBlocked(allow(run)), stillBlocked(allow(run, "a"))]).toEqual([["c"], ["b", "c"]]);
    expect(typesOf(allow(run, "c"))).toEqual(["host.allowed"]);
  });
});
