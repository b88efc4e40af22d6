import { describe, expect, test } from "vitest";
import { after, by, found, given, judging, ready, signed } from "@/e2e/support/given-run";
import { event } from "../events";
import { decideFindings, hasOpenS1, raiseFindings } from "./decide-findings";

describe("raiseFindings", () => {
  const raise = (run, source, defects, judges) =>
    raiseFindings(run, {
      source,
      raisedOn: "a",
      commit: "a1",
      judges,
      defects: defects.map((defect) => ({ summary: "It is wrong.", anchor: null, repeats: null, ...defect })),
    }).map(({ data }) => data.finding);
  const run = given(signed(), judging("a"));

  test("has a model's S2 verified, by the judges too, and takes the factory's own as it is", () => {
    const judges = [{ model: "m", promoted: false }];
    expect(raise(run, "review", [{ severity: "S2" }], judges)).toMatchObject([
      {
        id: "F1",
        status: "unverified",
        votes: [
          { judge: null, counts: true },
          { judge: "m", counts: false },
        ],
      },
    ]);
    expect(raise(run, "checks", [{ severity: "S2" }], judges)).toMatchObject([{ status: "open", votes: [] }]);
  });

  test("has one S3 in three verified, and no S4", () => {
    const defects = ["S3", "S3", "S3", "S3", "S4"].map((severity) => ({ severity }));
    expect(raise(run, "review", defects).map(({ status }) => status)).toEqual([
      "unverified",
      "open",
      "open",
      "unverified",
      "open",
    ]);
  });

  test("gives a repeat the ruling of the first", () => {
    const waived = event("finding.ruled", { id: "F1", status: "waived", reason: "Fine.", commit: "a1", by });
    expect(raise(after(run, [found("a"), waived]), "review", [{ severity: "S3", repeats: "F1" }])).toMatchObject([
      { id: "F2", status: "waived", votes: [], ruling: { text: "Fine.", repeats: "F1" } },
    ]);
  });
});

describe("decideFindings", () => {
  const vote = (verdict, counts = true) => ({ judge: null, counts, verdict, evidence: "" });
  const [yes, no] = [vote("confirmed"), vote("refuted")];

  test.each([
    ["confirmed by a majority", "S2", [yes, yes, no], ["open"]],
    ["refuted by a majority", "S2", [no], ["refuted"]],
    ["with no majority", "S2", [yes, vote("abstained")], ["disputed"]],
    ["with no majority", "S3", [yes, no], ["open"]],
    ["with a vote to come", "S2", [yes, vote(null)], []],
    ["with only a shadow vote to come", "S2", [yes, vote(null, false)], ["open"]],
  ])("decides a finding %s (%s)", (_, severity, votes, statuses) => {
    const run = given(signed(), judging("a"), found("a", { status: "unverified", severity, votes }));
    expect(decideFindings(run).map(({ data }) => data.status)).toEqual(statuses);
  });

  test.each([
    ["stays with an issue that claims its file", "b", "b.js", "b"],
    ["stays where nobody claims its file", "b", "x.js", "b"],
    ["goes to the dependency that claims its file", "b", "a.js", "a"],
    ["goes to a person if the claimant is built apart", "b", "c.js", null],
    ["on the whole goes to the claimant", null, "c.js", "c"],
    ["on the whole goes to a person if there is no claimant", null, "x.js", null],
  ])("a confirmed S2 %s", (_, raisedOn, file, issue) => {
    const built = [signed({ a: {}, b: { dependsOn: ["a"] }, c: {} }), judging("a"), judging("b")];
    expect(decideFindings(given(built, found(raisedOn, { status: "unverified", file, votes: [yes] })))).toEqual([
      event("finding.decided", { id: "F1", status: "open", issue }),
    ]);
  });
});

test("an S1 holds the run until a person has looked at it", () => {
  const holds = (status) => hasOpenS1(given(ready, found(null, { severity: "S1", status })));
  const statuses = ["unverified", "open", "disputed", "sent-back", "refuted", "dismissed"];
  expect(statuses.filter(holds)).toEqual(["unverified", "open", "disputed"]);
});
