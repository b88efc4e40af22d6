import { callOf, ofKind, type SyntaxQuery } from "@/server/core/syntax/query";
import { quote } from "@/server/core/text/quote";
import type { SourceRules } from "../source-rules";
import { scriptResolver } from "./resolve-import";

export const JS_FILE = /\.[cm]?[jt]sx?$/;

const STRING = ofKind("string", "template_string");
const PLAIN_STRING: SyntaxQuery = { ...STRING, regex: "^.[^\"'`$\\\\\\n]+.$" };
const ALWAYS_TRUE =
  /^(([\w.]+\.(end|pass|plan|done)|done)\([^()]*\)|(\w+\.)*(assert|assertTrue|ok)\((true|1)\)|expect\(true\)(\.\w+\((true)?\))?)$/;
const STATEMENT_AT_TOP: SyntaxQuery = { kind: "expression_statement", inside: { kind: "program" } };

export const TOP_LEVEL_TESTS: SyntaxQuery = {
  ...callOf(/^(test|it|describe|suite|require\(["']node:test["']\))$/, PLAIN_STRING, [{ has: { nthChild: 2 } }]),
  inside: { any: [STATEMENT_AT_TOP, { kind: "await_expression", inside: STATEMENT_AT_TOP }] },
};

const IMPORT = `import(require("url").pathToFileURL(process.env.MODULE)).then(() => process.exit(0), (error) => { console.error(error); process.exit(1); })`;

const exportsCode = (text: string): boolean => /^(export\s|(module\.)?exports\b)/m.test(text);

export const source: SourceRules = {
  files: JS_FILE,
  grammar: "Tsx",
  // In these, `<T>x` is a cast and not JSX.
  dialect: { files: /\.[cm]?ts$/, grammar: "TypeScript" },
  tests: callOf(/^(\w+\.)?(test|it)(\.\w+)?$/, STRING, [
    { has: ofKind("arrow_function", "function_expression", "generator_function") },
  ]),
  checks: {
    any: [
      { kind: "call_expression", not: { regex: ALWAYS_TRUE.source } },
      ofKind("new_expression", "await_expression", "throw_statement"),
      { kind: "property_identifier", regex: "^should$" },
    ],
  },
  holdsTests: (_, text) =>
    /\b(test|tape|it|describe|suite)(\.\w+)*\s*\(/.test(text) || (/\bassert\b/.test(text) && !exportsCode(text)),
  exportsCode,
  riggingSigns: (text) => [
    /\bassert(\/strict)?["']\)\.\w+\s*=(?!=)|\bglobal(This)?\.(expect|it|test)\s*=(?!=)/,
    /NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST\b/,
    ...(/["'](node:)?assert(\/strict)?["']/.test(text) ? [/\bassert(\.\w+|\[[^\]]+\])\s*=(?!=)/] : []),
  ],
  inlineTests: null,
  imports: {
    files: JS_FILE,
    settingsFiles: /(^|\/)(package|[tj]sconfig[^/]*)\.json$/,
    candidates: /(?<![.\w$])(?:(?:import|from)\s*|(?:import|require)\s*\(\s*)(["'`])[^"'`\n$]{1,500}\1.?/gs,
    query: {
      any: [
        {
          ...ofKind("import_statement", "export_statement", "import_require_clause"),
          has: { field: "source", pattern: "$NAME" },
        },
        callOf(/^(import|require)$/, PLAIN_STRING),
      ],
    },
    nameOf: ({ name }) => name,
    resolver: scriptResolver,
  },
  loadCommand({ path, manifest }) {
    if (/\.[cm]?js$/.test(path)) return `MODULE=${quote(path)} node -e ${quote(IMPORT)}`;
    const hasTsx = /(?<!\.d)\.[cm]?ts$/.test(path) && manifest?.includes('"tsx"');
    return hasTsx ? `MODULE=${quote(path)} npx --no -- tsx -e ${quote(IMPORT)}` : null;
  },
};
