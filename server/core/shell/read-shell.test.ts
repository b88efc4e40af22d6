import { expect, it } from "vitest";
import { plainCommands, readShell } from "./read-shell";

it.each([
  ["a && b >x c 2>&1 || d # e", ["a", "b c", "d"]],
  ["go test -run ^Test$ ./... == x", ["go test -run ^Test$ ./... == x"]],
  ["grep '<<<<' a # <<", ["grep word a"]],
  ["é 'x; y' \\\n  z\n(cd a; A=1 b) | c", ["é word z", "cd a", "A=1 b", "c"]],
])("finds the commands of %j", (text, commands) => {
  expect(plainCommands(text)).toEqual(commands);
});

it.each([
  ["an open quote", 'a "b; c'],
  ["a list without an end", "a &&"],
  ["a line that the grammar joins to the one before", "a\n\\rm b"],
  ["a here-document", "cat <<E\na\nE"],
  ["process substitution", "diff <(a) b"],
  ["here-documents that overflow the grammar", `cat <<${"E".repeat(1_015)}\n`],
  ["a text that is too long", `a ${"b".repeat(100_000)}; c`],
  ["a text with too many operators", `${"a|".repeat(15_000)}a`],
])("does not vouch for %s", (_, text) => {
  expect(readShell(text)).toBeNull();
  expect(plainCommands(text)).toBeNull();
});

it("knows whose exit code is lost, and whose output goes elsewhere", () => {
  const facts = (text) => readShell(text).map(({ isIgnored, redirected }) => ({ isIgnored, redirected }));
  expect(facts("a && b >x | c")).toEqual([
    { isIgnored: false, redirected: false },
    { isIgnored: true, redirected: true },
    { isIgnored: false, redirected: false },
  ]);
  expect(facts("set -euo pipefail; (a | b; c) >x")[1]).toEqual({ isIgnored: false, redirected: true });
});
