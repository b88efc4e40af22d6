import { expect, test } from "vitest";
import { unshowable } from "./unshowable";

test.each(["001B", "202E", "2028", "3164", "FE01", "E0041", "E0100"])("U+%s is refused", (code) => {
  expect(unshowable(`a${String.fromCodePoint(Number.parseInt(code, 16))}b`)).toContain(`U+${code}`);
});

test("what scripts and emoji need is let through", () => {
  expect(unshowable("a\tb\n\u26A0\uFE0F \u{1F469}\u200D\u{1F3A8} می\u200Cروم \u200F\u061C")).toBeNull();
});
