import { createPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { anchorDefects, lineInPatch } from "./anchors";

const numbered = (name, count) => Array.from({ length: count }, (_, index) => `${name}(${index});\n`).join("");

function raisedOn(text, line) {
  const defects = [{ severity: "S3", summary: "Slow.", file: "a.js", line }];
  return anchorDefects({ run: { findings: {} }, raisedOn: null, defects, texts: new Map([["a.js", text]]) })[0];
}

const patchOf = (before, after) => createPatch("a.js", before, after, "", "", { context: 3 }).replace(/^[^@]*/, "");

test("a finding follows its code when lines are added above it", () => {
  const old = numbered("old", 20);
  assertProperty(
    fc.property(fc.integer({ min: 1, max: 10 }), fc.nat(30), (place, added) => {
      const text = old + numbered("fresh", 10);
      const finding = raisedOn(text, 20 + place);
      expect(lineInPatch(finding, patchOf(old, numbered("later", added) + text))).toBe(20 + place + added);
    }),
  );
});

test("a finding whose code has changed stands on no line", () => {
  const text = numbered("fresh", 5);
  expect(lineInPatch(raisedOn(text, 3), patchOf("", text.replace("fresh(2)", "other()")))).toBeNull();
});
