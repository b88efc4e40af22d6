import { expect, test } from "vitest";
import { logLines } from "./log-lines";

const plain = (log) => logLines(log).map((spans) => spans.map(({ text }) => text).join(""));

test("a colour lasts across lines", () => {
  expect(logLines("\x1b[31ma\r\nb\x1b[0m c")).toEqual([
    [{ text: "a", className: "text-danger" }],
    [
      { text: "b", className: "text-danger" },
      { text: " c", className: "" },
    ],
  ]);
});

test("keeps blank lines, shows a redrawn line as it was left, and cuts an endless one", () => {
  expect(plain("10%\r100%\n\nend\n")).toEqual(["100%", "", "end"]);
  expect(plain("x".repeat(1_000_000))[0]).toHaveLength(2_001);
});
