import { expect, test } from "vitest";
import { simulateUntil } from "@/e2e/support/simulate-until";
import { judgeReadiness, namedIssues } from "./judge-readiness";

const runWith = (brief, settings) => ({ ...simulateUntil(({ survey }) => survey, settings).run, brief });
const nothing = { openIssues: [], setupFailure: null };

test.each([
  ["Depends on #3, #4 and #5.\r\nBLOCKED BY: #4", [3, 4, 5]],
  ["**Depends on:** #12", [12]],
  ["Like #3, and fixes #4. It needs #1a2b3c as its colour.", []],
])("%j waits for %j", (brief, numbers) => {
  expect(namedIssues(runWith(brief, { forge: { kind: "github" } }))).toEqual(numbers);
  expect(namedIssues(runWith(brief))).toEqual([]);
});

test.each([
  ["word ".repeat(30), {}, "ready"],
  ["Fix it.", {}, "enriched"],
  ["Fix it.", { briefCharacters: 6 }, "beyond-limits"],
  ["- [ ] one\n- [x] two", { briefTasks: 1 }, "enriched"],
  ["- [ ] one\n  * [ ] two", { briefTasks: 1 }, "beyond-limits"],
])("%j under %j is %s", (brief, settings, verdict) => {
  expect(judgeReadiness(runWith(brief, settings), nothing).verdict).toBe(verdict);
});
