import { namedFunction, ofKind } from "@/server/core/syntax/query";
import { quote } from "@/server/core/text/quote";
import type { SourceRules } from "../source-rules";
import { pythonResolver } from "./resolve-import";

const IMPORT = `import importlib, os, pathlib, sys
path = pathlib.Path(os.environ["MODULE"]).resolve()
parts, top = ([] if path.stem == "__init__" else [path.stem]), path.parent
while (top / "__init__.py").exists():
    parts, top = [top.name, *parts], top.parent
sys.path.insert(0, str(top))
importlib.import_module(".".join(parts))`;

export const source: SourceRules = {
  files: /\.py$/,
  grammar: "@ast-grep/lang-python",
  tests: namedFunction("function_definition"),
  checks: {
    ...ofKind("call", "assert_statement", "raise_statement", "await", "import_statement", "import_from_statement"),
    not: { regex: /^(\w+\.)?assert(True)?\s*\(?(True|1)\)?$/.source },
  },
  // unittest and Django find every `test*.py`, but a helper may be named so too.
  holdsTests: (path, text) => /(^|\/)test[^/]*$/.test(path) && /^[ \t]*(async )?def test/m.test(text),
  exportsCode: () => false,
  riggingSigns: () => [/\bunittest\.TestCase\.\w+\s*=(?!=)|PYTEST_CURRENT_TEST|["']pytest["'] in sys\.modules/],
  inlineTests: null,
  imports: {
    files: /\.pyi?$/,
    candidates: /\bimport\s*(\([^)]{0,20000}\)|(\\\r?\n|.)*)/g,
    query: {
      ...ofKind("dotted_name", "aliased_import", "wildcard_import"),
      inside: {
        any: [
          { kind: "import_statement" },
          { kind: "import_from_statement", has: { field: "module_name", pattern: "$NAME" } },
        ],
      },
      follows: { regex: "^import$", stopBy: "end" },
    },
    // `from a import b` gives `a.b`: only the files can say whether `b` is a module.
    nameOf: ({ name: from, text }) => (/[^.]$/.test(from) ? `${from}.` : from) + text.replace(/\s.*/s, ""),
    resolver: pythonResolver,
  },
  loadCommand: ({ path }) => `MODULE=${quote(path)} python3 -c ${quote(IMPORT)}`,
};
