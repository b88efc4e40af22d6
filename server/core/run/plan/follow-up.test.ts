import { expect, test } from "vitest";
import { after, by, coding, filed, found, given, merged, signed } from "@/e2e/support/given-run";
import { judgeReadiness, namedIssues } from "@/server/core/readiness/judge-readiness";
import { answerQuestion } from "../amendments/answer";
import { askQuestion } from "../amendments/questions";
import { waiveFindings } from "../findings/acts";
import { dropIssue, sendBack } from "../issues/acts";
import { withBackground, withoutBackground } from "./follow-up";

const request = (text) => (run) => sendBack(run, { issue: "a", text, by });
const drop = (issue) => (run) => dropIssue(run, { issue, reason: "Not now.", by });

test("the background tells what shipped and what people said, and nothing that a coder wrote", () => {
  const run = given(
    signed({ a: {}, b: {} }),
    coding("a"),
    (now) => askQuestion(now, { issue: "a", question: "Trust me?", leftToAgent: false }),
    (now) => answerQuestion(now, { answer: "Use francs.", by }),
    merged("a"),
    found("a", { severity: "S3" }),
    (now) => waiveFindings(now, { ids: ["F1"], reason: "It is rare.", by }),
    request("Rename it."),
    coding("a"),
    drop("a"),
    drop("b"),
  );
  const brief = withBackground("Add c.", run);
  expect(withoutBackground(brief)).toBe("Add c.");
  for (const fact of [
    "none of it is work to do",
    "at commit train1",
    'a, "Title". Shipped, but later work on it was dropped by Pat: Not now.',
    'b, "Title". Did not ship; dropped by Pat: Not now.',
    "changed: a.js",
    "Pat (answer, on a): Use francs.",
    "S3: It is wrong. Reason: It is rare.",
  ])
    expect(brief).toContain(fact);
  expect(brief).not.toMatch(/Trust me|Rename it/);
});

test("it is bounded, and does not hold the background of an earlier run", () => {
  const issues = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`i${index}`, { title: "t".repeat(99) }]));
  const first = after(filed({ brief: "First. ".repeat(9_000) }), [signed({ a: {}, ...issues }), merged("a")]);
  const brief = withBackground("Second.", after(first, Array(40).fill(request("word ".repeat(900)))));
  expect(brief.length).toBeLessThan(6_000);
  expect(brief).toMatch(/- and \d+ more/);
  expect(withBackground("Third.", { ...first, brief })).not.toContain("First.");
});

test("the readiness check judges only the person's own words", () => {
  const first = after(filed({ brief: "It depends on #7." }), [signed(), merged("a")]);
  const policy = { ...first.policy, forge: { kind: "gitea" }, briefCharacters: 100 };
  const second = { ...first, policy, brief: withBackground("It depends on #9.", first) };
  expect(namedIssues(second)).toEqual([9]);
  expect(judgeReadiness(second, { openIssues: [], setupFailure: null }).verdict).toBe("ready");
});
