import { expect, test } from "vitest";
import { after, failed, found, given, judging, merged, signed } from "@/e2e/support/given-run";
import { buildEvidence } from "@/server/core/evidence/build-evidence";
import { event } from "../events";
import { anchorDefects } from "./anchors";
import { compareWithEarlierChecks, settledByReview } from "./settle-findings";

const textsOf = (text) => new Map([["a.js", text]]);
const [{ anchor }] = anchorDefects({
  run: { findings: {} },
  raisedOn: "a",
  defects: [{ file: "a.js", line: 1 }],
  texts: textsOf("old"),
});

test.each([
  ["stands while its code does", {}, {}, []],
  ["is fixed if the reviewer says so", {}, { mended: ["F1"] }, ["fixed"]],
  ["lapses with its code", {}, { texts: textsOf("new") }, ["superseded"]],
  ["gives way to its repeat", {}, { mended: ["F1"], reported: [{ repeats: "F1" }] }, ["superseded"]],
  [
    "stays waived if its waiver covers the repeat",
    { status: "waived" },
    { reported: [{ repeats: "F1" }], raised: [{ ruling: { repeats: "F1" } }] },
    [],
  ],
  ["does not lapse if it blocks", { severity: "S2" }, { texts: textsOf("new") }, []],
  ["is not the reviewer's to close if it is an S1", { severity: "S1" }, { mended: ["F1"] }, []],
  ["is not the reviewer's to close if a check raised it", { rule: "rigged-code" }, { mended: ["F1"] }, []],
])("an earlier finding %s", (_, fields, review, statuses) => {
  const earlier = [{ id: "F1", severity: "S3", status: "open", file: "a.js", line: 1, anchor, ...fields }];
  const settled = settledByReview({ earlier, mended: [], reported: [], raised: [], texts: textsOf("old"), ...review });
  expect(settled.map(({ status }) => status)).toEqual(statuses);
});

test("a rework's checks raise nothing twice, and close what they no longer find", () => {
  const defect = (summary) => ({ severity: "S3", rule: "changed-behaviour", summary: `The test "${summary}" fails.` });
  const earlier = ["stays", "goes", "is of the run"].map((summary) => found("a", defect(summary)));
  const run = given(signed(), merged("a"), earlier, failed("a"), judging("a"));
  expect(
    compareWithEarlierChecks(run, run.issues.a, {
      defects: ["stays", "new"].map(defect),
      targetTests: ["stays", "goes"],
    }),
  ).toEqual({
    fresh: [defect("new")],
    settled: [{ id: "F2", status: "fixed", issue: "a" }],
  });
});

test("a waived finding that names no line lapses with an edit of its file, and the evidence says how little is known", () => {
  const run = given(signed(), merged("a"), found("a", { severity: "S3", status: "waived", file: "a.js", anchor }));
  const earlier = [run.findings.F1];
  const [change] = settledByReview({ earlier, mended: [], reported: [], raised: [], texts: textsOf("new") });
  const { findings, pointers } = buildEvidence({
    run: after(run, event("finding.decided", change)),
    validations: [],
    tests: [],
  });
  expect(findings[0].status).toBe("superseded");
  expect(pointers.at(-1).text).toMatch(/^F1 .*neither reported it again nor said that it is mended: It is wrong/);
});
