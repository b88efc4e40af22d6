import { expect, test } from "vitest";
import { diffLines } from "./highlight";

const shown = (lines) =>
  lines.map(({ sign, before, after, spans }) => [sign, before, after, spans.map(({ text }) => text).join("")]);

test.each(["a.js", "a.unknown", "a.constructor"])("numbers both sides and keeps the text of %s", (path) => {
  const patch = "@@ -7,3 +7,4 @@\n /* a\r\n--- b\n+\n+b */ const c\n d\n\\ No newline at end of file";
  expect(shown(diffLines({ patch, path })).slice(1)).toEqual([
    [" ", 7, 7, "/* a"],
    ["-", 8, null, "-- b"],
    ["+", null, 8, ""],
    ["+", null, 9, "b */ const c"],
    [" ", 9, 10, "d"],
    ["@", null, null, "No newline at end of file"],
  ]);
});

test("colours a new file, from its first line", () => {
  const [line] = diffLines({ patch: "@@ -0,0 +1 @@\n+def a(): pass", path: "a.py" });
  expect(line).toMatchObject({ after: 1, spans: expect.arrayContaining([{ text: "def", className: "text-violet" }]) });
  expect(diffLines({ patch: "", path: "a.py" })).toEqual([]);
});
