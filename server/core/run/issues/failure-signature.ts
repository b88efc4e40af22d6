import { createHash } from "node:crypto";
import { ECOSYSTEMS } from "@/server/core/ecosystems";

// Leaving noise in costs a coder two more tries. Taking a value out blocks an issue that is making progress.
// So only what is surely a time or an address goes.

/** These are noise on any line. */
const ADDRESSES_AND_CLOCK_READINGS = [
  ...ECOSYSTEMS.flatMap(({ output }) => output.noise),
  /\b0x[0-9a-f]{9,16}\b/,
  /(?<=\b(?:localhost|127\.0\.0\.1|\[::1\]):)\d{5}\b/,
  /\/tmp\/[^\s/'"]+/,
  /(?<=\bpid[ =:])\d+/,
  // Only times with a fraction of a second, since those that a test sets are whole.
  /(?:\b\d{4}-\d\d-\d\d[T ]|\b)\d\d[:_]\d\d[:_]\d\d[.,_](?!0+(?!\d))\d{3,9}/,
];

/** These are noise, except on a line where a test compares values. */
const DURATIONS_AND_TIMES = [
  /(?:\b\d+[hm] ?)*\b\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|min)\b/,
  /(?<=\b(?:duration(?:_ms)?|time|elapsed)"?[:= ]{1,3}"?)[\d.]+/,
  /(?:\b\d{4}[-/]\d\d[-/]\d\d[T ]|\b)\d\d?:\d\d:\d\d/,
];

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "gi");
const ALWAYS_NOISE = anyOf(ADDRESSES_AND_CLOCK_READINGS);
const NOISE_IN_LOGS = anyOf(DURATIONS_AND_TIMES);
const COMPARISON = /^\s*(?:[-+](?!-)|E )|\b(?:expected|actual|received|got|want|left|right|assert\w*)\b|[!=]==?/i;
/** A line that names a test or a step, with the time that it took at its end. Its name may hold any word. */
const TIME_TAKEN = /(?: \(\d+(?:\.\d+)? ?m?s\)|(?<=[✓✔✖×❯].*) \d+(?:\.\d+)?m?s|(?<=^=.*) in [\d.]+s\b.*)$/;

// Where a failing test gave its own account, the end of the log that follows is mostly about other tests.
const LOG_AFTER_TESTS = /\n\nThe output ends:(?<=\nFAILED .*\n.[\s\S]*)[\s\S]*?(?=\n\n(The gate "|S[12][: ])|$)/g;

/** The same for two failures that differ only in times and addresses. */
export function failureSignature(text: string): string {
  const lines = text.replace(LOG_AFTER_TESTS, "").replace(ALWAYS_NOISE, "").split("\n");
  const steady = lines.map((line) =>
    COMPARISON.test(line) ? line.replace(TIME_TAKEN, "") : line.replace(NOISE_IN_LOGS, ""),
  );
  return createHash("sha1").update(steady.join("\n")).digest("hex");
}
