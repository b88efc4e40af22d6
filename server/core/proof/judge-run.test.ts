import fc from "fast-check";
import { expect, it } from "vitest";
import { judgeRun, mergeRerun, NO_EXPECTATIONS } from "./judge-run";
import { isRetired } from "./test-names";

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

it("never passes, however reruns fall, unless every expected test has passed and none failed twice", () => {
  const marks = fc.tuple(...["a", "b", "c"].map((name) => fc.constantFrom(`+${name}`, `-${name}`, `?${name}`)));
  fc.assert(
    fc.property(marks, marks, (first, second) => {
      if (statusOf(mergeRerun(run(first), run(second)), { expected: ["a", "b"] }) !== "passed") return true;
      const failedTwice = first.some((mark) => mark[0] === "-" && second.includes(mark));
      return !failedTwice && ["+a", "+b"].every((mark) => [...first, ...second].includes(mark));
    }),
    { seed: 1, numRuns: 1_000 },
  );
  expect(mergeRerun(run(["-a", "+b"]), run(["+a", "-b"]))).toMatchObject({ exitCode: 0, flaky: ["a", "b"] });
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
