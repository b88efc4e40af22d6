import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { describeTestFiles } from "./test-file-count";
import { judgeTestFiles } from "./test-files";

const file = (path, ...titles) => ({ path, titles, text: titles.join("\n") });
const passed = (name, more = {}) => ({ name, status: "passed", ...more });
const files = [file("web/a.test.js", "adds", "works"), file("web/b.test.js", "divides", "works")];

function standings(all, tests, ...others) {
  const { neverRan, unknown } = judgeTestFiles(all, [{ folder: "web", tests }, ...others]);
  return all.map(({ path }) =>
    neverRan.files.includes(path) ? "never" : unknown.files.includes(path) ? "unknown" : "ran",
  );
}

test.each([
  ["a report's file", [passed("works", { file: "web/a.test.js" })], ["ran", "never"]],
  ["a file from the gate's folder", [passed("works", { file: "b.test.js" })], ["never", "ran"]],
  ["a title under its suite", [passed("sums > adds")], ["ran", "never"]],
  ["a title after a space", [passed("the sums adds")], ["ran", "never"]],
  ["a title in a compiled file", [passed("adds", { file: "dist/a.js" })], ["ran", "never"]],
  ["a title that two files have", [passed("works")], ["unknown", "unknown"]],
  ["a test that failed", [passed("adds", { status: "failed" })], ["ran", "never"]],
  ["a test that was skipped", [passed("adds", { status: "skipped" })], ["never", "never"]],
  ["a file that did not load", [passed("(file) a.test.js", { status: "failed" })], ["never", "never"]],
  ["a name from nowhere", [passed("all is well")], ["never", "never"]],
  ["a gate that names no tests", null, ["unknown", "unknown"]],
])("%s", (_, tests, expected) => {
  expect(standings(files, tests)).toEqual(expected);
});

test("a file whose tests the parser cannot name is not said never to have run", () => {
  const macros = { ...file("tests/macros.rs", "helper"), text: "case!(from_a_macro); fn helper() {}" };
  const all = [
    macros,
    file("spec/a_spec.rb"),
    file("t.test.js", "adds %s"),
    file("test/SumTest.kt"),
    file("tests/parse_tests.c"),
  ];
  const tests = [passed("from_a_macro"), passed("SumTest > sums()"), passed("parse_tests")];
  expect(standings(all, tests)).toEqual(["unknown", "unknown", "unknown", "ran", "ran"]);
});

test("a test that is declared in the project's own way is found by its quoted title", () => {
  const all = ["adds", "divides"].map((title) => ({
    ...file(`${title}.test.js`),
    text: `on("linux")("${title}", run);`,
  }));
  expect(standings(all, [passed("adds")])).toEqual(["ran", "unknown"]);
});

test("exactly the files of which no test was reported never ran, by file or by title", () => {
  assertProperty(
    fc.property(fc.array(fc.constantFrom("file", "title", "none"), { maxLength: 12 }), (ways) => {
      const all = ways.map((_, at) => file(`t/${at}.test.js`, `case ${at}`));
      const tests = ways.flatMap((way, at) =>
        way === "none" ? [] : passed(`case ${at}`, way === "file" && { file: all[at].path }),
      );
      expect(standings(all, tests)).toEqual(ways.map((way) => (way === "none" ? "never" : "ran")));
    }),
  );
});

test("the count stays whole where the list is cut", () => {
  const many = Array.from({ length: 300 }, (_, at) => file(`${1000 + at}.test.js`, `case ${at}`));
  expect(describeTestFiles(judgeTestFiles(many, []), 1)).toBe(
    "300 of 300 test files never ran in any gate: 1000.test.js and 299 more.",
  );
});
