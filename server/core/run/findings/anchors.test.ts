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

test.each([
  ["nearby words about a waived line", "waived", { line: 8 }, "", "F1"],
  ["another part of the file", "waived", { line: 15 }, "", null],
  ["a graver defect on a waived line", "waived", { severity: "S2" }, "", null],
  ["a waived line that has moved", "waived", { line: 23 }, numbered("above", 20), "F1"],
  ["other words about a dismissed line", "dismissed", {}, "", null],
  ["the same words about a dismissed line", "dismissed", { summary: "Slow." }, "", "F1"],
  ["what the reviewer calls a repeat of a dismissed one", "dismissed", { repeats: "F1" }, "", "F1"],
])("a ruling meets %s", (_, status, fields, above, repeats) => {
  const text = numbered("line", 20);
  const findings = { F1: { ...raisedOn(text, 3), id: "F1", raisedOn: null, status, ruling: { text: "Fine." } } };
  const defects = [{ severity: "S3", summary: "Not fast.", file: "a.js", line: 3, ...fields }];
  const repeatsIn = (now) =>
    anchorDefects({ run: { findings }, raisedOn: null, defects, texts: new Map([["a.js", now]]) })[0].repeats;
  expect(repeatsIn(above + text)).toBe(repeats);
  expect(repeatsIn(above + text.replace("line(2)", "other()")), "once its code has changed").toBeNull();
});
