import { expect, test } from "vitest";
import { parseAgentFile, withName } from "./agent-file";

const clean = `---
name: docs-writer
description: Writes docs.
model: openai-compatible:qwen:7b
tools: [read, write]
maxTurns: 7
sandbox:
  image: node:22
  timeout: 5m
---
Write well.

---
Be brief.
`;
const parse = (text) => parseAgentFile({ text, file: "a/AGENT.md" });

test("every field is read", () => {
  expect(parse(clean)).toEqual({
    name: "docs-writer",
    description: "Writes docs.",
    instructions: "Write well.\n\n---\nBe brief.",
    version: expect.stringMatching(/^[0-9a-f]{12}$/),
    model: "openai-compatible:qwen:7b",
    tools: ["read", "write"],
    maxTurns: 7,
    sandbox: { image: "node:22", timeoutMs: 300_000 },
  });
});

test("the version follows the words, not the way that they were saved", () => {
  expect(parse(`\uFEFF\r\n${clean.replaceAll("\n", "\r\n")}\r\n`)).toEqual(parse(clean));
  expect(parse(clean.replace("well", "fast")).version).not.toBe(parse(clean).version);
});

test("tools may be a line of names in any case", () => {
  expect(parse(clean.replace("[read, write]", "Read, Write")).tools).toEqual(["read", "write"]);
});

test.each([
  ["name: docs-writer", "name: Docs Writer", /"name" is not valid.*hyphens/],
  ["description: Writes docs.\n", "", /"description" is missing/],
  ["openai-compatible:qwen:7b", "gpt", /"model".*PROVIDER:NAME/],
  [/^model: .*/m, "effort: hard", /"effort".*off, low, medium/],
  ["[read, write]", "[read, browse]", /"tools".*read, write, edit/],
  ["maxTurns: 7", "maxTurns: 0", /"maxTurns"/],
  ["maxTurns: 7", "max_turns: 7", /"max_turns" is not a field.*maxTurns/],
  ["5m", "300", /"sandbox.timeout".*30s/],
  ["node:22", "--privileged", /"sandbox.image"/],
  ["Writes docs.", "Writes: docs", /not valid YAML.*line 3/],
  [/^---\n/, "", /no front matter/],
  [/Write well[\s\S]*/, "", /no instructions/],
])("replacing %s with %j names the file, the field and the fix", (from, to, message) => {
  expect(() => parse(clean.replace(from, to))).toThrow(new RegExp(`^a/AGENT.md: .*${message.source}`));
});

test("renaming changes the name's value alone, wherever else the old name stands", () => {
  const file = (name: string) =>
    `---\n# name: scout\ndescription: "scout, name: scout"\nname: '${name}' # short\n---\nBe scout.\n`;
  expect(withName(file("scout"), "scout", "ranger")).toBe(file("ranger"));
});
