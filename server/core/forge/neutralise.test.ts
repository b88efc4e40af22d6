import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { forgeText, neutralise } from "./neutralise";

const shown = (text) => neutralise(text).replaceAll("\u2060", "·");

test.each([
  ["@ada, _@org/team_ and &#64;eve", "@·ada, _@·org/team_ and &#64;·eve"],
  ["Fixes #1, closes a/b#2, resolves GH-3 and !4", "Fixes #·1, closes a/b#·2, resolves GH-·3 and !·4"],
  ["Fixes https://host/a/b/issues/5 and &num;6", "Fixes https://host/a/b/issues/·5 and &num;·6"],
  ["# Title, ada@example.com, it&#39;s a @ b", "# Title, ada@example.com, it&#39;s a @ b"],
])("%s", (text, expected) => {
  expect(shown(text)).toBe(expected);
});

test("only adds invisible characters, once, and leaves no live mention or reference", () => {
  const unit = fc.constantFrom("@", "#", "1", "a", " ", "\n", "*", "fixes ", "/issues/");
  const property = fc.property(fc.string({ unit }), (text) => {
    const safe = neutralise(text);
    expect([safe.replaceAll("\u2060", ""), neutralise(safe)]).toEqual([text, safe]);
    expect(safe).not.toMatch(/(?<!\w)@\w|(#|issues\/)\d/);
  });
  assertProperty(property, { numRuns: 500 });
});

test("a cut leaves no half of a character", () => {
  expect(forgeText("a😀😀", 3)).toSatisfy((text) => text.length === 3 && text.isWellFormed());
});
