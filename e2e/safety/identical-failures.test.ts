import fc from "fast-check";
import { expect, test } from "vitest";
import { bailOut, newFailure } from "@/server/core/run/issues/bail-out";
import { assertProperty } from "../support/assert-property";

const limitAfter = (texts) =>
  bailOut({
    limitsFrom: 0,
    attempts: texts.map((text) => ({ failure: newFailure({ cause: "gate", text }), checks: null })),
  })?.limit;
const failed = (detail) => `The gate "test" is red.\n1 test failed: total\n\nFAILED total\n${detail}`;

test.each([
  ["prices", ["12.50", "18.40", "19.98"].map((total) => `expected 20.00, got ${total}`)],
  ["long numbers", [1000, 1024, 1048576].map((size) => `The size is ${size}`)],
  ["hashes", ["deadbeef", "cafe1234", "0badf00d"].map((sum) => `checksum ${sum} is wrong`)],
  ["bit masks", ["0xFFFF0000", "0x00FF0000", "0x0000FF00"].map((mask) => `mask ${mask}`)],
  ["durations under test", ["3s", "4s", "90s"].map((time) => `Expected: "5s"\nReceived: "${time}"`)],
  ["durations in a diff", ["3ms", "4ms", "90ms"].map((time) => `+ '${time}'\n- '5ms'`)],
  ["times under test", ["08", "10", "11"].map((hour) => `expected 09:00, got 2026-03-01T${hour}:00:00.000Z`)],
  ["files in one temporary folder", ["a", "b", "c"].map((name) => `ENOENT: /tmp/work/${name}.txt`)],
  ["values that only the log holds", [1, 2, 3].map((total) => `\nThe output ends:\ntotal is ${total}`)],
])("failures with different %s are progress", (_, details) => {
  expect(limitAfter(details.map(failed))).toBeUndefined();
});

test("failures that differ only in times and addresses are the same", () => {
  const output = (n) =>
    failed(
      [
        `AssertionError: expected 3, got <Cart object at 0x7f3a${String(n).padStart(8, "0")}>`,
        `  duration_ms: ${n / 1000}`,
        `✖ expected totals (${n / 7}ms)`,
        `Time:        ${n / 100} s`,
        `==== 1 failed, 3 passed in ${n / 100}s ====`,
        `--- FAIL: TestGot (${n / 100}s)`,
        `   Start at  10:${10 + (n % 50)}:07`,
        `E   assert '${new Date(1_800_000_000_001 + n * 1_000).toISOString()}' is None`,
        `(node:${n}) Warning: connect ECONNREFUSED 127.0.0.1:${32_768 + (n % 28_000)}`,
        `thread 'total' (${n}) panicked in /tmp/pytest-of-ci/pytest-${n}/total0, at /tmp/x${n.toString(36)}/cart.json`,
      ].join("\n"),
    );
  const noise = fc.array(fc.integer({ min: 1, max: 9_999_999 }), { minLength: 3, maxLength: 3 });
  assertProperty(fc.property(noise, (seeds) => limitAfter(seeds.map(output)) === "identical-failures"));
});
