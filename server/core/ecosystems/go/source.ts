import { callOf, namedFunction, ofKind } from "@/server/core/syntax/query";
import { quote } from "@/server/core/text/quote";
import type { SourceRules } from "../source-rules";

export function packageOf(file: string): string {
  return `./${file.replace(/[^/]*$/, "")}`;
}

export const source: SourceRules = {
  files: /\.go$/,
  grammar: "@ast-grep/lang-go",
  tests: {
    any: [
      namedFunction("function_declaration"),
      callOf(/^\w+\.Run$/, ofKind("interpreted_string_literal", "raw_string_literal"), [
        { has: { kind: "func_literal" } },
      ]),
    ],
  },
  checks: { kind: "call_expression" },
  holdsTests: () => false,
  exportsCode: () => false,
  riggingSigns: () => [/\btesting\.Testing\(\)|Lookup\("test\.v"\)/],
  inlineTests: null,
  imports: null,
  loadCommand: ({ path, text }) =>
    /^\/\/go:build /m.test(text) ? null : `go build -o /dev/null ${quote(packageOf(path))}`,
  patterns: { testFile: /_test\.go$/, reachesOtherTests: /^func (init|TestMain)\(|^var _ =/ },
};
