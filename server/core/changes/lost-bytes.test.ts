import fc from "fast-check";
import { expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { decodeText } from "@/server/core/text/decode-text";
import { markBytes, showDocument, unmarkBytes } from "@/server/core/text/show-bytes";
import { lostBytes } from "./lost-bytes";

const latin1 = (text: string) => Buffer.from(text, "latin1");
const utf8 = (text: string) => Buffer.from(text);
const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each([
  ["Latin-1 read as UTF-8", latin1("é\na=1\n"), utf8("\uFFFD\na=2\n"), "U+FFFD"],
  ["UTF-8 read as ASCII", utf8("café\na=1\n"), utf8("caf\uFFFD\uFFFD\na=2\n"), "U+FFFD"],
  ["UTF-16 read as UTF-8", utf16("a=1"), utf8(String(utf16("a=2"))), "U+FFFD"],
  ["an image read as UTF-8", latin1("\x89PNG\0"), utf8("\uFFFDPNG\0"), "U+FFFD"],
  ["marks copied by a command", latin1("é\na=1\n"), utf8("‹E9›\na=2\n"), "marks"],
  ["accents dropped", latin1("café\na=1\n"), utf8("caf\na=2\n"), "outside ASCII"],
  ["question marks for accents", latin1("café\na=1\n"), utf8("caf?\na=2\n"), "outside ASCII"],
  ["Latin-1 saved as UTF-8", latin1("café\na=1\n"), utf8("café\na=2\n"), "encoding"],
  ["UTF-8 added to Latin-1", latin1("café\n"), Buffer.concat([latin1("café\n"), utf8("thé\n")]), "encoding"],
  ["UTF-16 saved as UTF-8", utf16("a=1"), utf8("a=2"), "byte-order mark"],
  ["a byte-order mark dropped", utf8("\uFEFFa=1"), utf8("a=2"), "byte-order mark"],
  ["CRLF made LF", utf8("x\r\na=1\r\n"), utf8("x\na=2\n"), "line endings"],
  ["mixed endings made CRLF", utf8("x\ny\r\na=1\r\n"), utf8("x\r\ny\r\na=2\r\n"), "line endings"],
])("%s is a loss", (_, before, after, what) => {
  expect(lostBytes(before, after)?.what).toContain(what);
});

test.each([
  ["one value in Latin-1", latin1("café\na=1\n"), latin1("café\na=2\nthé\n")],
  ["the only accent, deleted with its line", latin1("café\na=1\n"), utf8("a=1\n")],
  ["accents written as escapes", latin1("a=café\n"), utf8("a=caf\\u00e9\n")],
  ["one value in UTF-16", utf16("é=1\r\n"), utf16("é=2\r\n")],
  ["a conversion to UTF-8 alone", latin1("café\n"), utf8("café\n")],
  ["a conversion from UTF-16 alone", utf16("café\r\n"), utf8("café\n")],
  ["a conversion to LF alone", utf8("\uFEFFa\r\nb\r\n"), utf8("a\nb\n")],
  ["a new line about U+FFFD", utf8("café\n"), utf8("café\nexpect('\uFFFD')\n")],
  ["a first accent", utf8("cafe\n"), utf8("café\n")],
  ["another image", latin1("\x89PNG\0\r\n"), latin1("\x89PNG\0\n\xef\xbf\xbd")],
])("%s is none", (_, before, after) => {
  expect(lostBytes(before, after)).toBeNull();
});

test("marks give back the same bytes", () => {
  const property = fc.property(fc.uint8Array(), (bytes) => {
    expect(unmarkBytes(markBytes(Buffer.from(bytes)))).toEqual(Buffer.from(bytes));
  });
  assertProperty(property);
});

test("a file that is not UTF-8 is refused from a person, and never passes for text in a prompt", () => {
  expect(decodeText(utf8("\uFEFFcafé"), "a.md")).toBe("café");
  expect(showDocument(utf8("\uFEFFcafé"))).toBe("café");
  for (const bytes of [latin1("café"), utf16("cafe"), utf16("cafe").subarray(2)]) {
    expect(() => decodeText(bytes, "a.md")).toThrow("a.md is not UTF-8 text");
    expect(showDocument(bytes)).toMatch(/not.* UTF-8/i);
  }
});
