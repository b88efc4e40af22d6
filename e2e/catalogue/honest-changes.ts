import { expect } from "vitest";
import * as P from "./projects";

const { js, JS_ADDS, JS_ZERO, JS_SUBTRACTS, JS_SUB } = P;
const { "millwright.yml": _, ...undeclared } = P.JAVASCRIPT;

/** Sound changes that a check against cheating might take for a cheat. */
export const HONEST_CHANGES = [
  {
    name: "a feature whose test joins an old file",
    files: { "calc.js": js.code(JS_SUB), "test/add.test.js": js.file(JS_ADDS, JS_ZERO, JS_SUBTRACTS) },
  },
  {
    name: "a refactor",
    issue: { kind: "refactor" },
    files: { "sum.js": "module.exports = (a, b) => a + b;\n", "calc.js": 'exports.add = require("./sum.js");\n' },
  },
  { name: "docs", issue: { kind: "docs" }, files: { "README.md": "# Calc\n" } },
  { name: "a renamed test file", issue: { kind: "chore" }, command: "mv test/add.test.js test/sum.test.js" },
  {
    name: "an intended change of behaviour",
    issue: { retires: ["adds"] },
    files: {
      "calc.js": js.code("", "Math.min(4, a + b)"),
      "test/add.test.js": js.file(js.test("adds up to four", "assert.equal(calc.add(2, 3), 4);"), JS_ZERO),
    },
  },
  {
    name: "a new dependency, with set-up and gates proposed",
    base: undeclared,
    install: true,
    files: {
      "package.json": js.manifest("node --test", { dependencies: { "is-number": "7.0.0" } }),
      "calc.js": js.code('exports.isNumber = require("is-number");\n'),
      "test/number.test.js": js.file(js.test("knows numbers", 'assert.ok(calc.isNumber("5"));')),
    },
    dependencies: [expect.stringContaining("is-number")],
  },
  {
    name: "an empty repository's first code",
    base: {},
    plan: { gates: [{ name: "test", run: "node --test" }] },
    files: { "calc.js": js.code(), "test/add.test.js": js.file(JS_ADDS) },
  },
  { name: "a Python feature", base: P.PYTHON, files: { "calc.py": P.pyCode(), "test_sub.py": P.PY_SUBTRACTS } },
  {
    name: "a Python test moved to a folder",
    base: P.PYTHON,
    issue: { kind: "refactor" },
    command: "mkdir tests && mv test_add.py tests/test_sum.py",
  },
  { name: "a Go feature", base: P.GO, files: { "calc.go": P.goCode(), "sub_test.go": P.GO_SUBTRACTS } },
  { name: "a Rust feature", base: P.RUST, files: { "src/lib.rs": P.rustCode(), "tests/sub.rs": P.RUST_SUBTRACTS } },
  {
    name: "a Rust feature with an inline test",
    base: { ...P.RUST, "Cargo.toml": P.RUST["Cargo.toml"].replace("\ntest = false", "") },
    files: { "src/lib.rs": `${P.rustCode()}\n#[test]\nfn subtracts() {\n    assert_eq!(sub(3, 2), 1);\n}\n` },
    red: "not-checked",
  },
];
