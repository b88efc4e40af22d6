import { describe, expect, test } from "vitest";
import {
  accepted,
  approved,
  by,
  checked,
  coding,
  failed,
  found,
  given,
  judging,
  merged,
  RED,
  ready,
  signed,
  tested,
  trainOf,
  typesOf,
} from "@/e2e/support/given-run";
import { event } from "../events";
import { upstreamRewritten } from "../shipping/upstream";
import { advanceTrain, startLastReview, trainConflicted } from "./merge-train";

const two = signed({ a: {}, b: {} });
const four = signed({ a: {}, b: {}, c: {}, d: {} });
const moved = event("upstream.moved", { commit: "tip" });
const next = (...steps) => advanceTrain(given(steps));
const membersOf = (events) => events.flatMap(({ data }) => data.members.map(({ key }) => key));

describe("a train starts", () => {
  test.each([
    ["not for two issues while a coder works", [four, accepted("a"), accepted("b"), coding("d")], []],
    ["for three", [four, ["a", "b", "c"].map(accepted), coding("d")], ["a", "b", "c"]],
    ["for one whose tree is tested already", [four, accepted("a"), coding("d")], ["a"]],
    ["with commits still being judged, once no more will come", [two, judging("a"), judging("b")], ["a", "b"]],
    ["without a red one", [two, judging("a"), judging("b"), checked("b", { red: RED })], ["a"]],
    [
      "not for a dependent alone",
      [signed({ a: {}, b: { dependsOn: ["a"] } }), judging("a"), accepted("b"), failed("a")],
      [],
    ],
    ["not with an open S1", [two, accepted("a"), found(null, { severity: "S1" })], []],
    ["not in a paused run", [two, accepted("a"), event("run.paused", { by })], []],
  ])("%s", (_, steps, keys) => {
    expect(membersOf(next(steps))).toEqual(keys);
  });

  test.each([
    ["to merge the default branch in", moved, { upstream: "tip" }],
    ["to carry the work over a rewrite", (run) => upstreamRewritten(run, "new"), { upstream: "new", onto: "new" }],
    ["to run gates again", event("gate.rerun", { issue: null, gates: ["test"], by }), { freshGates: ["test"] }],
  ])("%s, before any issue", (_, step, train) => {
    expect(next(two, merged("a"), accepted("b"), step)).toMatchObject([
      { type: "train.started", data: { ...train, members: [] } },
    ]);
  });
});

describe("a running train", () => {
  const running = [two, accepted("a"), accepted("b"), trainOf(["a", "b"])];

  test("lands once it is green", () => {
    expect(next(running, tested())).toEqual([
      event("train.landed", {
        commit: "train1",
        issues: ["a", "b"],
        keepsApprovals: false,
        isReviewed: false,
        findings: [],
      }),
    ]);
  });

  test.each([
    ["its gates", running],
    ["a member's acceptance", [signed(), judging("a"), trainOf(["a"]), tested()]],
    ["a look at an S1", [running, tested(), found(null, { severity: "S1" })]],
    [
      "the review of the whole",
      [
        two,
        accepted("a"),
        accepted("b"),
        (run) => trainOf(["a", "b"], { finalFor: run.generation }),
        tested(),
        startLastReview,
      ],
    ],
    ["a verifier", [running, tested(), found(null, { status: "unverified", commit: "train1" })]],
  ])("waits for %s", (_, steps) => {
    expect(next(steps)).toEqual([]);
  });

  test.each([
    ["a member is sent back", [running, failed("b")]],
    ["a last one could take more", [two, accepted("a"), trainOf(["a"]), judging("b")]],
  ])("is given up when %s", (_, steps) => {
    expect(next(steps)).toEqual([event("train.abandoned", { suspects: [] })]);
  });

  test.each([
    ["a clean merge of the default branch", false, ["train2"]],
    ["no merge that changed a lockfile", true, []],
  ])("keeps an approval over %s", (_, relocked, commits) => {
    const run = given(
      approved,
      moved,
      trainOf([], { upstream: "tip", composed: { relocked } }),
      tested(),
      advanceTrain,
    );
    expect(run).toMatchObject({ integration: { head: "train2", base: "tip" }, upstream: null });
    expect(run.approvals.map(({ commit }) => commit)).toEqual(commits);
  });
});

describe("a red train", () => {
  test("of several is bisected", () => {
    const all = ["a", "b", "c", "d"];
    expect(membersOf(next(four, all.map(accepted), trainOf(all), tested(RED), advanceTrain))).toEqual(["a", "b"]);
  });

  test.each([
    [
      "of one sends it back",
      [signed(), accepted("a"), trainOf(["a"])],
      "attempt.failed",
      { failure: { cause: "train", gates: ["test"] } },
    ],
    [
      "with the default branch becomes an issue",
      [ready, trainOf([], { upstream: "tip" })],
      "issue.added",
      { upstream: "tip" },
    ],
    [
      "that ran gates again raises an S2",
      [ready, trainOf([])],
      "finding.raised",
      { finding: { severity: "S2", status: "open" } },
    ],
  ])("%s", (_, steps, type, data) => {
    expect(next(steps, tested(RED))).toMatchObject([{ type: "train.abandoned" }, { type, data }]);
  });
});

test.each([
  ["a member", [two, accepted("a"), trainOf(["a"])], ["train.abandoned", "attempt.failed", "issue.conflicted"]],
  ["the default branch", [ready, trainOf([], { upstream: "tip" })], ["train.abandoned", "issue.added"]],
])("a train's conflict with %s goes to a coder", (_, steps, types) => {
  expect(typesOf(trainConflicted(given(steps), { key: "a", files: ["a.js"] }))).toEqual(types);
});

describe("startLastReview", () => {
  const composed = event("train.composed", { commit: "whole", relocked: false });
  const commits = (...steps) => startLastReview(given(steps)).map(({ data }) => data.commit);

  test("starts beside the last train's gates, or on a head with every issue", () => {
    expect(commits(two, judging("a"), judging("b"), advanceTrain, composed)).toEqual(["whole"]);
    expect(commits(two, merged("a", "b"))).toEqual(["train1"]);
  });

  test("does not start twice, before the whole is there, or for a single issue", () => {
    expect(commits(two, merged("a", "b"), startLastReview)).toEqual([]);
    expect(commits(two, accepted("a"), coding("b"), advanceTrain, composed)).toEqual([]);
    expect(commits(ready)).toEqual([]);
  });

  test("reads even a single issue again after a rewrite", () => {
    const carried = [(run) => upstreamRewritten(run, "new"), advanceTrain, composed, tested(), advanceTrain];
    expect(commits(ready, carried)).toEqual(["whole"]);
  });
});
