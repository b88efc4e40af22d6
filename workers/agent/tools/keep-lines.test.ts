import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { keepLines } from "./keep-lines";

const line = fc.tuple(fc.constantFrom("", "a", "b"), fc.constantFrom("\n", "\r\n")).map((parts) => parts.join(""));
const lines = fc.array(line).map((all) => all.join(""));
const asSeen = (text: string) => text.replaceAll("\r", "");
const writeBack = (real: string, wanted: string) => keepLines({ real, shown: real, wanted, ending: "\r\n" });

test("changing one line through a view without carriage returns changes no other byte", () => {
  const property = fc.property(lines, lines, fc.constantFrom("", "last"), (before, after, end) => {
    const file = (value: number) => `${before}size=${value}${after && "\n"}${after}${after && end}`;
    expect(writeBack(file(1), asSeen(file(2)))).toBe(file(2));
  });
  assertProperty(property);
});

test("whatever is written is what was wanted, but for carriage returns", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "\r\n") });
  const property = fc.property(text, text, (real, wanted) => {
    expect(asSeen(writeBack(real, wanted))).toBe(asSeen(wanted));
  });
  assertProperty(property, { numRuns: 500 });
});
