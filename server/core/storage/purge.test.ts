import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { cleanSecret, scrubJson } from "./purge";

test("a secret goes whole, however it was escaped, and the text around it stays", () => {
  const edge = fc.string({ unit: fc.constantFrom(...'"\\/\né& a') });
  assertProperty(
    fc.property(edge, edge, (left, right) => {
      const secret = `K${left}x9y8z7w6${right}K`;
      const once = JSON.stringify(secret).slice(1, -1);
      const printed = [secret, once, JSON.stringify(once).slice(1, -1), encodeURIComponent(secret)];
      expect(scrubJson({ text: printed.map((form) => `<${form}>`) }, [secret])).toEqual({
        value: { text: printed.map(() => "<[redacted]>") },
        places: 4,
      });
    }),
  );
});

test.each([
  ["", /so short/],
  ["hunter2", /so short/],
  ["needs-human", /ordinary word/],
  ["cacheWriteTokens", /ordinary word/],
  ["[redacted]", /the mark/],
  ["x1".repeat(10_001), /at most 20,000/],
  ["p\0a\0s\0s\0w\0o\0r\0d\0", /UTF-8/],
])("what cannot be purged safely is refused (%#)", (text, message) => {
  expect(() => cleanSecret(text)).toThrow(message);
});

test("a field that others refer to is refused, but not the same name in a tool's input", () => {
  const forms = ["s3cret-value"];
  expect(() => scrubJson({ token: "s3cret-value" }, forms)).toThrow('the field "token"');
  expect(() => scrubJson({ "s3cret-value": 1 }, forms)).toThrow("the name of a field");
  expect(scrubJson({ input: { token: "s3cret-value", "s3cret-value": 1 } }, forms).places).toBe(2);
});
