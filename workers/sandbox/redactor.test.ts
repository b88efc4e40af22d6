import fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor } from "./redactor";

const redact = (secrets, pieces) => {
  const redactor = createRedactor(secrets);
  return pieces.map(redactor.write).join("") + redactor.end();
};

test("how the text is cut into pieces makes no difference", () => {
  const word = (minLength) => fc.string({ unit: fc.constantFrom("x", "y", "."), minLength, maxLength: 5 });
  fc.assert(
    fc.property(fc.array(word(1), { maxLength: 3 }), fc.array(word(0)), (secrets, pieces) => {
      const output = redact(secrets, pieces);
      expect(output).toBe(redact(secrets, [pieces.join("")]));
      for (const secret of secrets) expect(output).not.toContain(secret);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("only what may start a secret is held back", () => {
  const redactor = createRedactor(["secret"]);
  expect([redactor.write("a sec"), redactor.write("ret, a sec"), redactor.end()]).toEqual([
    "a ",
    "[redacted], a ",
    "sec",
  ]);
});
