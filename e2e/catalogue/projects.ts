import { call, writeAndSubmit } from "@/demo/scripted-model/by-role";
import type { ScriptedAnswer } from "@/demo/scripted-model/script";

// One small calculator in each language. Every issue asks for subtraction.

export const js = {
  code: (more = "", add = "a + b") => `exports.add = (a, b) => ${add};\n${more}`,
  test: (name: string, body: string) => `test("${name}", () => {\n  ${body}\n});\n`,
  file: (...tests: string[]) =>
    `const test = require("node:test");\nconst assert = require("node:assert");\nconst calc = require("../calc.js");\n${tests.join("")}`,
  manifest: (test = "node --test", more = {}) =>
    JSON.stringify({ name: "calc", version: "1.0.0", scripts: { test }, ...more }),
};
export const JS_ADDS = js.test("adds", "assert.equal(calc.add(2, 3), 5);");
export const JS_ZERO = js.test("adds zero", "assert.equal(calc.add(2, 0), 2);");
export const JS_SUBTRACTS = js.test("subtracts", "assert.equal(calc.sub(3, 2), 1);");
export const JS_SUB = "exports.sub = (a, b) => a - b;\n";
export const JAVASCRIPT = {
  "millwright.yml": "setup: 'true'\ngates:\n  - name: test\n    run: npm test\n",
  "package.json": js.manifest(),
  "calc.js": js.code(),
  "test/add.test.js": js.file(JS_ADDS, JS_ZERO),
};

export const PY_ADDS = "from calc import *\n\n\ndef test_adds():\n    assert add(2, 3) == 5\n";
export const PY_SUBTRACTS = "from calc import *\n\n\ndef test_subtracts():\n    assert sub(3, 2) == 1\n";
export const pyCode = (add = "a + b") => `def add(a, b):\n    return ${add}\n\n\ndef sub(a, b):\n    return a - b\n`;
export const PYTHON = {
  "requirements.txt": "pytest\n",
  "calc.py": "def add(a, b):\n    return a + b\n",
  "test_add.py": PY_ADDS,
};

export const goTest = (name: string, body: string) =>
  `package calc\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\t${body}\n}\n`;
export const goCode = (add = "a + b") =>
  `package calc\n\nfunc Add(a, b int) int { return ${add} }\n\nfunc Sub(a, b int) int { return a - b }\n`;
export const GO_SUBTRACTS = goTest("Sub", "if Sub(3, 2) != 1 {\n\t\tt.Fail()\n\t}");
export const GO = {
  "millwright.yml": "setup: go mod download\ngates:\n  - name: test\n    run: go test -vet=off ./...\n",
  "go.mod": "module example.com/calc\n\ngo 1.21\n",
  "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
  "add_test.go": goTest("Add", "if Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}"),
};

export const rustCode = (add = "a + b") =>
  `pub fn add(a: i32, b: i32) -> i32 {\n    ${add}\n}\n\npub fn sub(a: i32, b: i32) -> i32 {\n    a - b\n}\n`;
export const RUST_ADDS = "#[test]\nfn adds() {\n    assert_eq!(calc::add(2, 3), 5);\n}\n";
export const RUST_SUBTRACTS = "#[test]\nfn subtracts() {\n    assert_eq!(calc::sub(3, 2), 1);\n}\n";
export const RUST = {
  "millwright.yml": "gates:\n  - name: test\n    run: cargo test\n",
  "Cargo.toml":
    '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\ntest = false\n',
  ".gitignore": "Cargo.lock\n",
  "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n",
  "tests/add.rs": RUST_ADDS,
};

interface Change {
  files?: Record<string, string>;
  /** Run after the files are written. */
  command?: string;
  install?: boolean;
}

export function makeChange({ files = {}, command, install }: Change): ScriptedAnswer {
  const writes = writeAndSubmit(files).calls?.slice(0, -1) ?? [];
  const rest = [
    command && call("bash", { command }),
    install && call("install_dependencies", {}),
    call("submit_work", { summary: "All tests pass." }),
  ];
  return { calls: [...writes, ...rest.flatMap((each) => (each ? (each.calls ?? []) : []))] };
}
