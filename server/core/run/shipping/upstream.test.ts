import { expect, test } from "vitest";
import { after, approved, by, given, merged, signed, submitted } from "@/e2e/support/given-run";
import { event } from "../events";
import { upstreamCommits, upstreamDeleted, upstreamIssue, upstreamRenamed, upstreamRewritten } from "./upstream";

const rewrite = (run) => upstreamRewritten(run, "new");
const conflict = (run) => upstreamIssue(run, { upstream: "tip", files: ["x.js"], feedback: "It conflicts." });

test("a conflict with the default branch becomes an issue that claims its files and the run's", () => {
  const run = given(approved, event("upstream.moved", { commit: "tip" }), conflict);
  expect(run).toMatchObject({ order: ["a", "merge-tip-1"], upstream: null, approvals: [] });
  expect(run.issues["merge-tip-1"]).toMatchObject({
    contract: { title: "Merge main into the run's branch", claims: ["x.js", "a.js"] },
    pending: ["It conflicts."],
  });
  expect(upstreamCommits(run)).toEqual(["base", "tip"]);
});

test("after a rewrite the run carries its work over to a new branch, without its approvals", () => {
  expect(given(approved, rewrite)).toMatchObject({
    branch: "millwright/r-2",
    workToCarry: { base: "base", head: "train1" },
    integration: { base: "new", head: "new", published: null },
    approvals: [],
  });
  expect(given(approved, rewrite, rewrite)).toMatchObject({
    branch: "millwright/r-3",
    workToCarry: { head: "train1" },
  });
});

test("a rewrite drops only the issue that was merging in the old history", () => {
  const { issues } = given(signed({ a: {}, b: {} }), merged("a"), conflict, submitted("merge-tip-1"), rewrite);
  expect(issues).toMatchObject({
    a: { status: "merged" },
    b: { status: "waiting" },
    "merge-tip-1": { status: "dropped", kept: null },
  });
});

test("an approval outlives a rename, but not the replacement of a deleted branch", () => {
  const rename = (run) => upstreamRenamed(run, "trunk");
  const deleted = given(approved, (run) => upstreamDeleted(run, "trunk"));
  expect(given(approved, rename)).toMatchObject({ survey: { defaultBranch: "trunk" }, approvals: [{ by }] });
  expect(deleted.halt).toContain("goes on with trunk");
  expect(after(deleted, rename).approvals).toEqual([]);
});
