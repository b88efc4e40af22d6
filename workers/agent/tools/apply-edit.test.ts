import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { applyEdit } from "./apply-edit";

test.each([
  ["an exact match before a loose one", "a 'x'\na ‘x’\n", "a ‘x’", "b", "a 'x'\nb\n"],
  ["trailing spaces, only in the match", "k  \na  \nb\t\nc  \n", "a\nb", "z", "k  \nz\t\nc  \n"],
  ["typographic quotes", "say “hi”; “ok”", 'say "hi"', "x", "x; “ok”"],
  ["CRLF", "a\r\nb\r\nc\r\n", "a\nb\n", "x\ny\n", "x\r\ny\r\nc\r\n"],
  ["CRLF, adding a line", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["CRLF, from a line break", "a\r\nb\r\n", "\nb", "\nc", "a\r\nc\r\n"],
  ["a BOM", "\uFEFFa\nb", "a", "x", "\uFEFFx\nb"],
  ["mixed line endings", "a\r\nb\nc\r\n", "b", "x\ny", "a\r\nx\ny\nc\r\n"],
  ["mixed line endings within the match", "a\r\nb\nc\nd\r\n", "a\nb\nc\nd", "a\nB\nc\nd", "a\r\nB\nc\nd\r\n"],
  ["lines that are only context", "“a”  \nb\n‘c’\n", "\"a\"\nb\n'c'", "\"a\"\nx\n'c'", "“a”  \nx\n‘c’\n"],
])("%s", (_, content, oldText, newText, expected) => {
  expect(applyEdit({ content, oldText, newText })).toEqual({ content: expected });
});

test.each([
  ["abc", "x", "y", "not in the file"],
  ["foobar", "foo ", "y", "not in the file"],
  ["a\nb\na", "a", "y", "lines 1 and 3"],
  ["aaa", "aa", "y", "more than once"],
  ["abc", "b", "b", "nothing changed"],
])("%j with %j is refused", (content, oldText, newText, problem) => {
  expect(applyEdit({ content, oldText, newText })).toEqual({ problem: expect.stringContaining(problem) });
});

test("nothing outside the match changes", () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", "$&", "’", "\\", "(") });
  const property = fc.property(text, text, text, text, (before, middle, after, newText) => {
    const oldText = `<${middle}>`;
    expect(applyEdit({ content: before + oldText + after, oldText, newText })).toEqual({
      content: before + newText + after,
    });
  });
  assertProperty(property);
});
