import fc from "fast-check";
import { expect, it } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { readGoJson } from "@/server/core/ecosystems/go/read-go-json";
import { readJestJson } from "@/server/core/ecosystems/node/read-jest-json";
import { readCargo } from "@/server/core/ecosystems/rust/read-cargo";
import { addedLinesOf, measureCoverage } from "@/server/core/gates/proofs/measure-coverage";
import { readCoverage } from "./read-coverage";
import { readJunit } from "./read-junit";
import { readTap } from "./read-tap";

const shown = ({ tests, problem }) => [...tests.map(({ name, status }) => `${status} ${name}`), problem];

const NODE = String.raw`> p@1 test
TAP version 13
# Subtest: outer \#1
    # Subtest: inner
        # Subtest: a {
        ok 1 - a {
        not ok 2 - b
          ---
          error: |-
            ok 9 - inside a message
          ...
        ok 3 - c # SKIP
        not ok 4 - d # TODO
        1..4
    not ok 1 - inner
      ---
      type: 'suite'
      ...
    1..1
not ok 1 - outer \#1
  ---
  type: 'suite'
  ...
ok 1 - /w/test/helper.js
1..2
`;

it("reads node:test's TAP, whose ids repeat and whose files are named by absolute path", () => {
  const expected = [
    "passed outer #1 > inner > a {",
    "failed outer #1 > inner > b",
    "skipped outer #1 > inner > c",
    "skipped outer #1 > inner > d",
    "passed (file) test/helper.js",
    null,
  ];
  expect(shown(readTap(NODE, "/w"))).toEqual(expected);
  expect(shown(readTap(NODE.replaceAll("\n", "\r\n"), "/w"))).toEqual(expected);
});

it("names tape's tests, not their assertions, and reads one stream after another", () => {
  const tape =
    "TAP version 13\n# one\nok 1 equal\nnot ok 2 equal\n# parent\n# two\nok 3 equal\n# SKIP three\n1..3\n# tests 3\n";
  expect(shown(readTap(`${tape}TAP version 13\n# a note\nok 1 - x\n1..1\n`, "/w"))).toEqual([
    "failed one",
    "passed two",
    "passed x",
    null,
  ]);
});

it("never takes TAP that is cut short for whole", () => {
  for (let end = 0; end < NODE.length - 1; end++)
    expect(readTap(NODE.slice(0, end), "/w").problem).toEqual(expect.any(String));
  expect(readTap(`${" ".repeat(10_000)}ok 1`, "/w").problem).toContain("nests");
});

it("names a test of tape whose heading went to a nested point", () => {
  expect(readTap("TAP version 13\n# a\n    ok 1\nok\n1..1", "/w").tests).toEqual([{ name: "a", status: "passed" }]);
});

it("reads JUnit without the path of a test's file", () => {
  const xml = `<?xml version="1.0"?><testsuites><testsuite name="s">
    <testcase classname="tests.test_a.TestA" name="test_a[&quot;1&quot;]"/>
    <testcase classname="tests.test_a" name="test_b"><skipped/></testcase>
    <testcase classname="" name="tests.test_c" file="tests/test_c.py"><error message="collection failure">${"&lt;".repeat(5_000)}</error></testcase>
    <testcase classname="src/a.test.ts" name="s &gt; d"><failure message="no"/></testcase>
    <testcase classname="test" name="e"/></testsuite></testsuites>`;
  expect(shown(readJunit(xml, "/w"))).toEqual([
    'passed TestA > test_a["1"]',
    "skipped test_b",
    "failed (file) tests/test_c.py",
    "failed s > d",
    "passed s > e",
    null,
  ]);
});

it.each([
  ["", "not valid XML"],
  ["<html/>", "not JUnit"],
  ['<!DOCTYPE a [<!ENTITY b "c">]><testsuite/>', "entities"],
  [`${"<testsuite>".repeat(5_000)}${"</testsuite>".repeat(5_000)}`, "not valid XML"],
])("refuses bad JUnit %#", (xml, problem) => {
  expect(readJunit(xml, "/w").problem).toContain(problem);
});

it("fails a Go test that never ends, and names a package that does not build", () => {
  const events = [
    { Action: "run", Package: "a", Test: "TestA" },
    { Action: "pass", Package: "a" },
    { ImportPath: "b [b.test]", Action: "build-output", Output: "undefined: X\n" },
    { Action: "fail", Package: "b", FailedBuild: "b [b.test]" },
  ];
  const report = readGoJson(events.map((event) => JSON.stringify(event)).join("\n"));
  expect(shown(report)).toEqual(["failed TestA", "failed (package) b", null]);
  expect(report.tests[1].detail).toBe("undefined: X\n");
});

it("names Rust's tests without modules or lines, and notices an early exit", () => {
  const text =
    "running 3 tests\ntest a::tests::x - should panic ... ok\ntest y ... ignored, slow\ntest src/lib.rs - m::f (line 5) ... FAILED\n";
  expect(shown(readCargo(`${text}\ntest result: FAILED.\n`))).toEqual([
    "passed x",
    "skipped y",
    "failed doc > f",
    null,
  ]);
  expect(readCargo(text).problem).toContain("cut short");
});

it("reads any text without throwing", () => {
  const pieces = [
    "TAP version 13",
    "ok",
    "not ok 1 - a",
    "    ok 1",
    "  ---",
    "  ...",
    "1..1",
    "# a",
    "<testsuite>",
    "{}",
    '{"Action":1}',
    "running 1 test",
  ];
  const texts = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string())).map((lines) => lines.join("\n"));
  assertProperty(
    fc.property(texts, (text) =>
      [readTap, readJunit, readJestJson, readGoJson, readCargo].every((read) => Array.isArray(read(text, "/w").tests)),
    ),
    { numRuns: 500 },
  );
});

it("measures changed lines from Cobertura", () => {
  const text = `<?xml version="1.0"?><!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage><sources><source>/w/src</source></sources>
    <class filename="a.py"><lines><line number="2" hits="1"/><line number="3" hits="0"/><line number="9" hits="0"/></lines></class></coverage>`;
  const added = addedLinesOf(
    "diff --git a b\n+++ b/src/a.py\n@@ -1,0 +2,3 @@\ndiff --git a b\n+++ b/my b.py\t\n@@ -0,0 +1 @@\n",
  );
  expect(measureCoverage(added, [readCoverage({ text, root: "/w", folder: "" })])).toEqual({
    coverage: { covered: 1, changed: 2, uncovered: [{ file: "src/a.py", lines: [3] }] },
    unmeasured: ["my b.py"],
  });
});

it("reads Clover, whose root has the same name as Cobertura's", () => {
  const text = `<coverage clover="3.2.0"><project><package><file name="a.ts" path="/w/src/a.ts">
    <line num="2" count="4" type="stmt"/><line num="3" count="0" type="cond"/></file></package></project></coverage>`;
  expect(readCoverage({ text, root: "/w", folder: "" })).toEqual({ "src/a.ts": { ran: [2], missed: [3] } });
});

it("knows the expected failures of jest and node:test", () => {
  const assertionResults = [true, false].map((failing) => ({
    ancestorTitles: [],
    title: "a",
    status: "passed",
    failing,
  }));
  const jest = readJestJson(JSON.stringify({ testResults: [{ name: "a.js", assertionResults }] }), "/w");
  const node = readTap("TAP version 13\nok 1 - a # EXPECTED FAILURE\nok 2 - b\n1..2\n", "/w");
  for (const { tests } of [jest, node]) expect(tests.map((each) => each.failsAsExpected)).toEqual([true, undefined]);
});
