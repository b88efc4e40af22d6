import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { quote } from "@/server/core/text/quote";
import { findSecrets, searchKeysOf } from "./find-secrets";
import { redactText, settledLength } from "./redact-text";

const json = (text) => JSON.stringify(text).slice(1, -1);
const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;", "\n": "&#10;" };
const xml = (text) => text.replace(/[&<>"'\n]/g, (character) => entities[character]);
const unit = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

const PRINTERS: Record<string, (text: string) => string> = {
  plain: (text) => text,
  json,
  "json twice": (text) => json(json(text)),
  "json in ASCII, twice": (text) => json(json(text).replace(/[^ -~]|[<>&]/g, unit)),
  inspect: (text) => inspect(text).slice(1, -1),
  "Python's bytes": (text) =>
    Buffer.from(json(text))
      .toString("latin1")
      .replace(/[^ -~]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`),
  shell: (text) => quote(text).replace(/^'|'$/g, ""),
  yaml: (text) => text.replaceAll("'", "''"),
  tap: (text) => text.replace(/[\\#]/g, "\\$&"),
  xml,
  "xml twice": (text) => xml(text).replaceAll("&", "&amp;"),
  "json in xml": (text) => xml(json(text)),
  component: encodeURIComponent,
  "component in lower case": (text) => encodeURIComponent(text).replace(/%../g, (byte) => byte.toLowerCase()),
  "json in a URL": (text) => encodeURIComponent(json(text)),
  form: (text) => String(new URLSearchParams({ a: text })).slice(2),
  userinfo: (text) => Object.assign(new URL("http://me@db/"), { password: text }).password,
  "indented, with CRLF": (text) => text.replaceAll("\n", "\r\n    # "),
  diff: (text) => text.replaceAll("\n", "\n+"),
};

const odd = fc.string({ unit: fc.constantFrom(..."\"'\\/\n&<>#%+@é😀 n2", "%25", "&amp;"), maxLength: 8 });
const secrets = fc.tuple(odd, odd).map(([left, right]) => `K${left}x9y8z7w6${right}K`);

test.each(Object.keys(PRINTERS))("a secret printed as %s goes whole, and the text around it stays", (name) => {
  const property = fc.property(secrets, (secret) => {
    const printed = PRINTERS[name](secret);
    expect(redactText(`(${printed}) (${printed})`, [secret])).toBe("([redacted]) ([redacted])");
    expect(searchKeysOf(secret).some((key) => printed.includes(key))).toBe(true);
  });
  assertProperty(property, { numRuns: 60 });
});

test.each(["a", "ab", "abc"])("basic authentication as %s keeps at most a character of the secret", (user) => {
  const header = Buffer.from(`${user}:correct-horse-42`).toString("base64");
  expect(redactText(header, ["correct-horse-42"])).toMatch(/^.{0,6}\[redacted\].?=*$/);
});

const LONG = "Ab3dEf6hIj9lMn2pQr5tUv8x";

test.each([
  [`got '${LONG.slice(0, 9)}...${LONG.slice(-9)}' here`, "got '[redacted]...[redacted]' here"],
  [`${LONG.slice(5)} and ${LONG.slice(0, 15)}`, "[redacted] and [redacted]"],
  [
    `a ${LONG.slice(0, 12)}\n[9 characters left out]\n${LONG.slice(-12)} b`,
    "a [redacted]\n[9 characters left out]\n[redacted] b",
  ],
])("the ends of a secret that was cut short go too: %s", (text, shown) => {
  expect(redactText(text, [LONG])).toBe(shown);
  expect(findSecrets(text, [LONG], { pieces: false })).toEqual([]);
});

test.each([
  ["the password", "password-4711-x"],
  [`${LONG.slice(0, 15)} goes on`, LONG],
  ["see https://hooks.example.com/", "https://hooks.example.com/T0/B0/abcdefgh"],
  ["-----BEGIN CERTIFICATE-----", `-----BEGIN CERTIFICATE-----\n${LONG}\n-----END CERTIFICATE-----`],
])("what only starts like a secret stays: %s", (text, secret) => {
  expect(redactText(text, [secret])).toBe(text);
});

test("a line of a longer secret goes, and so does a secret with no letter or digit of ASCII", () => {
  expect(redactText(`key.pem:2:${LONG}`, [`first\n${LONG}\nlast`])).toBe("key.pem:2:[redacted]");
  expect(redactText(encodeURIComponent("芝麻开门芝麻开门"), ["芝麻开门芝麻开门"])).toBe("[redacted]");
});

test("text that arrives in pieces is redacted as the whole is", () => {
  const property = fc.property(secrets, fc.constantFrom(...Object.values(PRINTERS)), (secret, print) => {
    const known = [secret];
    let [held, shown] = ["", ""];
    for (const character of `one ${print(secret)} two\n`) {
      held += character;
      const length = settledLength(held, known);
      shown += redactText(held.slice(0, length), known);
      held = held.slice(length);
    }
    expect(shown).toBe("one [redacted] two\n");
  });
  assertProperty(property);
});

test.each(["0", "\\", "-"])("a flood of %s does not hold up the search", (character) => {
  const secret = `${character.repeat(9)}Z`;
  const shown = redactText(`${character.repeat(2_000_000)}Z`, [secret]);
  expect(shown.slice(-11)).toBe(`${character}[redacted]`);
});
