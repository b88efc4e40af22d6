import { expect, it } from "vitest";
import { isUnedited, withOldInlineTests } from "@/server/core/gates/proofs/test-edits";
import { readOutlines } from "./read-outlines";

const outlinesOf = (files) => readOutlines(Object.entries(files));

it.each([
  ["a.test.ts", 'it("full", () => f(<T>x));\nit(\n  `empty`,\n  () => {},\n);\n// it("no", () => {});'],
  ["test_a.py", 'def full():\n    assert a\ndef empty():\n    """It should call f()."""'],
  ["a_test.go", 'package a\nfunc full(t *T) {\n\ts := `\ntext`\n\tt.Run("empty", func(t *T) {})\n}'],
  [
    "ATest.java",
    "class ATest {\n@Test void full() { assertEquals(1, a); }\n@Test void empty() { assertTrue(true); }\n}",
  ],
  ["a.rs", "#[test]\nfn full() { assert_eq!(1, a); }\n#[test]\nfn empty() { assert!(true); }"],
])("finds the tests of %s, and which are hollow", async (path, text) => {
  const [{ tests }] = await outlinesOf({ [path]: text });
  expect(tests.map(({ title, isHollow }) => [title, isHollow])).toEqual([
    ["full", false],
    ["empty", true],
  ]);
});

it.each([
  ["test_a.py", 'def adds():\n    text = """\nx"""\n    assert f(1)\n'],
  ["a_spec.rb", 'it "adds" do\n  f(1)\nend\n'],
])("sees an edit inside a test of %s, and none in its spacing", async (path, text) => {
  const before = await outlinesOf({ [path]: text });
  const unedited = async (call) =>
    isUnedited("adds", { before, after: await outlinesOf({ [path]: text.replace("f(1)", call) }) });
  expect([await unedited("f( 1 )"), await unedited("f(2)")]).toEqual([true, false]);
});

it("lays a file's old inline tests over its new code", async () => {
  const file = (code, test) => ({
    "src/a.rs": `fn a() { ${code} }\n#[cfg(test)]\nmod tests {\n  fn t() { ${test} }\n}\n`,
  });
  const [before, after] = await Promise.all([outlinesOf(file(1, 1)), outlinesOf(file(2, 2))]);
  expect(withOldInlineTests({ before, after })).toEqual(file(2, 1));
});

it("outlives a file that aborts the parser, and reads the next", async () => {
  const nested = Array.from({ length: 900 }, (_, depth) => `${" ".repeat(depth)}if a:\n`).join("");
  const [deep, next] = await outlinesOf({ "deep.py": `${nested}${" ".repeat(900)}x = 'a'\n`, "b.py": "def b(): f()" });
  expect(deep).toMatchObject({ isUnread: true, tests: [] });
  expect(next).toMatchObject({ isUnread: false, tests: [{ title: "b" }] });
});
