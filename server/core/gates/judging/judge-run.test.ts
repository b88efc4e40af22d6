import fc from "fast-check";
import { expect, it } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { isRetired } from "@/server/core/gates/reports/test-names";
import { chooseRun, judgeRun, NO_EXPECTATIONS } from "./judge-run";

const STATUS = { "+": "passed", "-": "failed", "?": "skipped" };
/** `+a` passed, `-a` failed, `?a` was skipped. */
function run(marks, exitCode = marks.some((mark) => mark[0] === "-") ? 1 : 0) {
  const tests = marks.map((mark) => ({ name: mark.slice(1), status: STATUS[mark[0]] }));
  return { exitCode, output: "", report: { tests, problem: null } };
}
const statusOf = (outcome, expectations = {}) => judgeRun(outcome, { ...NO_EXPECTATIONS, ...expectations }).status;

it.each([
  ["an already red test", ["+a", "-b"], { alreadyRed: ["b"] }, "passed"],
  ["a second red test of that name", ["-b", "-b"], { alreadyRed: ["b"] }, "failed"],
  ["a new namesake of a mended test", ["+b", "-b"], { alreadyRed: ["b"], knowsAll: true }, "failed"],
  ["a red test with an old namesake", ["+b", "-b"], { alreadyRed: ["b"], expected: ["b"], knowsAll: true }, "passed"],
  [
    "a new namesake of a quarantined test",
    ["+b", "-b"],
    { quarantined: ["b"], expected: ["b"], knowsAll: true },
    "failed",
  ],
  ["a test named for another day", ["+on 2027-01-02"], { expected: ["on 2027-01-01"] }, "passed"],
  ["a test named for another number", ["+adds 2"], { expected: ["adds 1"] }, "failed"],
  ["a red test that has passed since", ["-b"], { alreadyRed: ["b"], expected: ["b"] }, "failed"],
  ["a new failure beside a quarantined one", ["-a", "-b"], { quarantined: ["b"] }, "failed"],
  ["a quarantined subtest and its parent", ["-T/x", "-T"], { quarantined: ["T/x"], expected: ["T", "T/x"] }, "passed"],
  ["a quarantined test that is gone", ["+a"], { quarantined: ["b"], expected: ["b"] }, "failed"],
  ["a retired test that is gone", ["+a"], { expected: ["a", "b"], retires: ["b"] }, "passed"],
  ["a retired test that still fails", ["+a", "-b"], { expected: ["a", "b"], retires: ["b"] }, "failed"],
  ["a helper that is gone", ["+a"], { expected: ["a", "(file) test/helper.js"] }, "passed"],
  ["a script test that is gone", ["+a"], { expected: ["a", "(file) b.test.js"] }, "failed"],
  ["a script test that moved", ["+(file) c.test.js"], { expected: ["(file) b.test.js"] }, "passed"],
  ["only skipped tests", ["?a"], {}, "skipped"],
  ["no tests where some were expected", [], { expected: ["a"] }, "failed"],
])("judges %s", (_, marks, expectations, status) => {
  expect(statusOf(run(marks), expectations)).toBe(status);
});

it("does not let a red test explain a crash, or a silent command stand in for tests", () => {
  expect(statusOf(run(["-b"], 139), { alreadyRed: ["b"] })).toBe("failed");
  expect(statusOf({ exitCode: 0, output: "", report: null }, { expected: ["a"] })).toBe("failed");
});

it("passes after a second run only if one of the two passes by itself", () => {
  const marks = fc.tuple(...["a", "b", "c"].map((name) => fc.constantFrom(`+${name}`, `-${name}`, `?${name}`)));
  assertProperty(
    fc.property(marks, marks, fc.subarray(["c"]), (first, second, alreadyRed) => {
      const known = { ...NO_EXPECTATIONS, expected: ["a", "b"], alreadyRed };
      fc.pre(statusOf(run(first), known) === "failed");
      const status = statusOf(chooseRun(run(first), run(second), known), known);
      expect(status).toBe(statusOf(run(second), known));
    }),
    { numRuns: 1_000 },
  );
});

it("takes from two runs on the base the one that shows what is steadily red", () => {
  const choose = (first, second) => chooseRun(run(first), run(second), NO_EXPECTATIONS);
  expect(choose(["-a", "+b"], ["-a", "-b"])).toEqual({ ...run(["-a", "+b"]), flaky: ["b"] });
  expect(choose(["-a", "-b"], ["-a", "+b"])).toEqual({ ...run(["-a", "+b"]), flaky: ["b"] });
  expect(choose(["-a", "+b"], ["+a", "-b"])).toEqual({ ...run(["+a", "-b"]), failedBefore: ["a"] });
});

it("keeps a failure within 16 KB, with the failing test first", () => {
  const tests = Array.from({ length: 500 }, (_, at) => ({
    name: `t${at}`,
    status: "failed",
    detail: "é".repeat(9_000),
  }));
  for (const report of [{ tests, problem: null }, null]) {
    const { failure, failedTests } = judgeRun({ exitCode: 1, output: "é".repeat(1e6), report }, NO_EXPECTATIONS);
    expect(Buffer.byteLength(failure)).toBeLessThanOrEqual(16_384);
    if (report) expect([failure.includes("FAILED t0\né"), failedTests.length]).toEqual([true, 200]);
  }
});

it.each([
  ["math > adds", "adds", true],
  ["math > adds", "math", true],
  ["math > adds", "math adds", true],
  ["math > adds twice", "adds", false],
  ["math > adds", "text > adds", false],
  ["TestA > test_a[1]", "tests/test_x.py::TestA::test_a", true],
  ["test_a[2]", "test_a[1]", false],
  ["test_a[x::y]", "test_a", true],
  ["TestA > test_a[1 > 0]", "test_a", true],
  ["test_a[x::y::z]", "y", false],
  ["TestAdd/small", "TestAdd", true],
  ["adds", "tests::adds", true],
])("takes %s as retired by %s: %s", (name, entry, retired) => {
  expect(isRetired(name, [entry])).toBe(retired);
});

it("leaves colours out of a failure, so that they take none of its room", () => {
  const output = `the cause\n${"\u001b[0m\u001b[1m\u001b[31m^".repeat(3_000)}`;
  const { failure } = judgeRun({ exitCode: 1, output, report: null }, NO_EXPECTATIONS);
  expect(failure).toContain("the cause\n^^^");
});
