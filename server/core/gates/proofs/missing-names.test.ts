import { expect, it } from "vitest";
import { namesAddedBy, stoppedAtNewName } from "./missing-names";

const added = namesAddedBy([
  {
    path: "src/text.js",
    before: "// We could double it.\nexports.slug = (s) => s.trim();\n",
    after: "exports.slug = (s) => String(s).trim();\nexports.double = (a) => a * 2;\n",
  },
  { path: "src/pad-left.js", before: undefined, after: "" },
  { path: "src/sizes.py", before: "def add(a):\n    a.strip()\n", after: "class Size:\n    def add(a, times=1):\n" },
  { path: "test/text.test.js", before: undefined, after: "function helper() {}" },
]);

it.each([
  ["TypeError: m.double is not a function or its return value is not iterable", true],
  ["TypeError: (0 , __vi_import_0__.double) is not a function", true],
  ["double is not a function", true],
  ["AssertionError: expected [Function] to throw error including 'x' but got 'double is not a…'", true],
  ["Error: Cannot find module '../src/pad-left.js'", true],
  ["E       AttributeError: module 'sizes' has no attribute 'Size'", true],
  ["E       AttributeError: Size", true],
  ["E       TypeError: add() got an unexpected keyword argument 'times'", true],
  ["TypeError: s.trim is not a function", false],
  ["E       AttributeError: 'int' object has no attribute 'strip'", false],
  ["Error: Variable a is not defined", false],
  ["ReferenceError: helper is not defined", false],
  ["AssertionError: expected double to be 4", false],
])("%s: stopped at a new name: %s", (detail, expected) => {
  expect(stoppedAtNewName({ name: "works", status: "failed", detail }, added)).toBe(expected);
});
