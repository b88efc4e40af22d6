import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { assertProperty } from "@/e2e/support/assert-property";
import { someFieldsOf } from "./edit-schemas";
import { mergeEdit } from "./merge-edit";

const merge = (options) => mergeEdit({ what: "it", schema: z.record(z.string(), z.unknown()), ...options });
const RUNS = { numRuns: 100 };

function refusal(options) {
  try {
    merge(options);
  } catch (error) {
    return error;
  }
}

const names = ["a", "b", "c", "constructor"];
const version = fc.record({
  hosts: fc.subarray(names),
  limits: fc.dictionary(fc.constantFrom(...names), fc.integer({ min: 1, max: 3 })),
});

test("each side's change survives, or the edit is refused because both changed one value", () => {
  assertProperty(
    fc.property(version, version, version, (shown, change, current) => {
      const limit = ({ limits }, name) => (Object.hasOwn(limits, name) ? limits[name] : undefined);
      const host = ({ hosts }, name) => hosts.includes(name);
      const clash = names.some((name) => new Set([shown, change, current].map((each) => limit(each, name))).size === 3);
      const refused = refusal({ shown, change, current });
      expect(refused?.code).toBe(clash ? "conflict" : undefined);
      const merged = merge({ shown, change, current, overwrite: refused?.overwrite });
      for (const read of [limit, host]) {
        for (const name of names)
          expect(read(merged, name)).toBe(read(read(change, name) === read(shown, name) ? current : change, name));
      }
    }),
    RUNS,
  );
});

test("leave to overwrite covers only the values that the refusal described", () => {
  const edit = { shown: { limit: 1 }, change: { limit: 2 } };
  const { overwrite } = refusal({ ...edit, current: { limit: 3 } });
  expect(refusal({ ...edit, overwrite, current: { limit: 4 } }).message).toContain("from 1 to 4. Yours is 2.");
});

test("named items merge field by field, and an edit does not bring back one that was removed", () => {
  const [a, b] = [
    { key: "a", title: "A", size: 1 },
    { key: "b", title: "B", size: 1 },
  ];
  const edit = { shown: { issues: [a, b] }, change: { issues: [{ ...a, title: "Mine" }, b] } };
  expect(merge({ ...edit, current: { issues: [{ ...a, size: 2 }] } })).toEqual({
    issues: [{ key: "a", title: "Mine", size: 2 }],
  });
  expect(refusal({ ...edit, current: { issues: [b] } }).message).toContain("Issues › a: they removed it.");
});

test("an indivisible list is not mixed, and a field that the act rests on must not have moved", () => {
  const sides = { shown: { steps: ["one"] }, current: { steps: ["two"] } };
  expect(refusal({ ...sides, change: { steps: ["three"] }, indivisible: ["steps"] }).code).toBe("conflict");
  expect(refusal({ ...sides, change: {}, restsOn: ["steps"] }).code).toBe("conflict");
});

test("a long text's refusal shows the other person's lines", () => {
  const [shown, change, current] = ["two", "mine", "theirs"].map((line) => ({ text: `one\n${line}\nthree` }));
  expect(refusal({ shown, change, current }).message).toMatch(/Text: .*\n− two\n\+ theirs$/);
});

test("two changes that together pass a limit are refused", () => {
  const schema = z.object({ hosts: z.array(z.string()).max(1, "Give one host.") });
  const sides = { shown: { hosts: [] }, change: { hosts: ["a"] }, current: { hosts: ["b"] } };
  expect(refusal({ schema, ...sides })).toMatchObject({ code: "invalid", message: "Give one host." });
});

test("a field that is left out gets no default, and one that is given is still checked", () => {
  const some = someFieldsOf(z.object({ on: z.boolean().default(true), size: z.int().default(1) }));
  expect(some.parse({ size: 2 })).toEqual({ size: 2 });
  expect(some.safeParse({ size: "two" }).success).toBe(false);
});
