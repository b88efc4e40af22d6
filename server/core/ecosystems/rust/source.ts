import { type EditedFile, linesOnlyIn } from "@/server/core/changes/edited-file";
import { namedFunction, ofKind } from "@/server/core/syntax/query";
import type { SourceRules } from "../source-rules";

/** Doc tests count too. */
function changesInlineTests({ before, after = "" }: EditedFile): boolean {
  const added = linesOnlyIn(after, before);
  if (added.some((line) => /#\[(\w+::)?test\b|^\s*\/\/[/!].*(```|assert)/.test(line))) return true;
  return /#\[(\w+::)?test\b/.test(after) && added.some((line) => /\b(assert\w*!|should_panic)/.test(line));
}

export const source: SourceRules = {
  files: /\.rs$/,
  grammar: "@ast-grep/lang-rust",
  tests: namedFunction("function_item"),
  checks: {
    ...ofKind("call_expression", "macro_invocation", "await_expression"),
    not: { regex: /^(assert!\(true\)|vec!\[[^(]*\])$/.source },
  },
  holdsTests: (path) => /(^|\/)tests\/([^/]+|[^/]+\/main)\.rs$/.test(path) && !/(^|\/)src\//.test(path),
  exportsCode: () => false,
  riggingSigns: () => [],
  inlineTests: {
    language: "Rust",
    module: {
      kind: "mod_item",
      has: { kind: "declaration_list" },
      inside: { kind: "source_file" },
      follows: { regex: /^#\[cfg\(test\)\]$/.source },
    },
    areChanged: changesInlineTests,
  },
  imports: null,
  loadCommand: () => "cargo check --offline --quiet",
  patterns: {},
};
