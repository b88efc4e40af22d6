import fc from "fast-check";
import { expect, it } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { knownErrorsOf, newErrors } from "./known-errors";

const error = (file, message) => ({ file, message, text: `${file} ${message}`, isWarning: false });
const anyError = fc
  .tuple(fc.constantFrom("a", "b", "__proto__"), fc.constantFrom("x", "y"))
  .map((pair) => error(...pair));

it("never blames fewer errors than the base had, and always blames more", () => {
  assertProperty(
    fc.property(fc.array(anyError), anyError, fc.nat(), (base, more, cut) => {
      const known = knownErrorsOf(base);
      expect(newErrors(base.toSpliced(cut % (base.length + 1), 1).reverse(), known).count).toBe(0);
      expect(newErrors([...base, more], known)).toMatchObject({ count: 1, errors: expect.arrayContaining([more]) });
    }),
    { numRuns: 100 },
  );
});

it("lets a renamed file keep its errors, but not a copy, and trades none between files", () => {
  const known = knownErrorsOf([error("a", "x"), error("b", "y")]);
  const count = (...errors) => newErrors(errors, known, ["web/a"]).count;
  expect(count(error("c", "x"), error("b", "y"))).toBe(0);
  expect(count(error("c", "x"), error("d", "x"))).toBe(1);
  expect(count(error("b", "x"))).toBe(1);
  expect(count(error("c", "y"))).toBe(1);
});
