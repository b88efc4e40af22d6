import { expect, test } from "vitest";
import { bailOut, newFailure } from "./bail-out";

const limitAfter = (...failures) =>
  bailOut({ limitsFrom: 0, attempts: failures.map((failure) => ({ failure: newFailure(failure), checks: null })) })
    ?.limit;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("three failures that differ only in their timings are identical", () => {
  const red = (index) => ({ cause: "gate", text: `not ok 1 - adds\n  duration_ms: ${index}.25`, gates: ["test"] });
  expect(limitAfter(...times(2, red))).toBeUndefined();
  expect(limitAfter(...times(3, red))).toBe("identical-failures");
});

test("one gate gets five fixes", () => {
  const red = (index) => ({ cause: "gate", text: `expected 9, got ${index}`, gates: ["test"] });
  expect(limitAfter(...times(5, red))).toBeUndefined();
  expect(limitAfter(...times(6, red))).toBe("gate-fixes");
});

test("an issue gets eight attempts, and a conflict uses up none", () => {
  const found = (index) => ({ cause: "review", text: `finding ${index}` });
  expect(limitAfter(...times(7, found), ...times(4, () => ({ cause: "conflict", text: "x" })))).toBeUndefined();
  expect(limitAfter(...times(8, found))).toBe("attempts");
});
