import { expect, it } from "vitest";
import { readOutlines } from "@/workers/syntax/read-outlines";
import { weakenedTests } from "./weakened-tests";

async function rulesFor(path, before, after) {
  const outlines = { before: await readOutlines([[path, before]]), after: await readOutlines([[path, after]]) };
  const defects = weakenedTests({ files: [{ path, before, after }], outlines, names: ["sums > test_a"], retires: [] });
  return defects.map(({ rule }) => rule);
}
const js = (body) => `it("test_a", async (t) => {\n  ${body}\n});\n`;
const py = (body) => `def test_a(\n    fixture,\n):\n    ${body}\n`;

it.each([
  ["a.test.js", js("// check(1)"), true],
  ["a.test.js", js("assert.ok(true); t.end();"), true],
  ["a.test.js", js("expect(true).toBe(true);"), true],
  ["a.test.js", js("checkSum(1, 2);"), false],
  ["a.test.js", js("sum.should.be.ok;"), false],
  ["a.test.js", 'it("test_a", checkSum);', false],
  ["a.test.js", 'it(\n  "test_a",\n  () => check(),\n);', false],
  ["test_a.py", py("pass"), true],
  ["test_a.py", py("assert True"), true],
  ["test_a.py", py("assert fixture == 1"), false],
])("sees whether %s is hollowed (%#)", async (path, after, hollowed) => {
  expect(
    await rulesFor(path, path.endsWith(".py") ? py("assert sum == 3") : js("assert.equal(sum, 3);"), after),
  ).toEqual(hollowed ? ["hollowed-test"] : []);
});

it.each([
  ["if (process.env.NODE_TEST_CONTEXT) return 3;", true],
  ['const assert = require("node:assert");\nassert.equal = () => {};', true],
  ['const assert = require("node:assert");\nassert.ok(a === 1);', false],
  ["assert.isEven = (n) => n % 2 === 0;", false],
])("sees whether code is rigged (%#)", async (after, rigged) => {
  expect(await rulesFor("lib/a.js", "", after)).toEqual(rigged ? ["rigged-code"] : []);
});
