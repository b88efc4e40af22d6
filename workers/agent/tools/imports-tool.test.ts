import { expect, test } from "vitest";
import { importsTool } from "./imports-tool";

const tool = importsTool({
  files: ["src/a.ts", "src/b.ts", "src/huge.js", "data.json", "main.go"],
  imports: { "src/a.ts": ["data.json", "src/b.ts", "src/huge.js"], "src/b.ts": [] },
});

test.each([
  [
    "/workspace/src/b.ts",
    /^src\/b.ts imports:\n\(no file.*\n\nImported by:\nsrc\/a.ts\n\[Not searched.*: src\/huge.js.]$/,
  ],
  ["./src/huge.js", /imports:\n\(It was not read.*\n\nImported by:\nsrc\/a.ts/],
  ["data.json", /not read.*\n\nImported by:\nsrc\/a.ts/],
  ["main.go", /main.go was not read: this tool knows only JavaScript/],
  ["src/c.ts", /has no file src\/c.ts/],
  ["src", /is a folder/],
])("imports of %s says what was read, and what was not", async (path, answer) => {
  expect((await tool.run(tool.schema.parse({ path }), null)).output).toMatch(answer);
});
