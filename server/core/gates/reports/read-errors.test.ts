import { expect, it } from "vitest";
import { readErrors } from "./read-errors";

const read = (output) => readErrors(output, "/workspace").map(({ file, message }) => `${file} | ${message}`);

it.each([
  [
    "tsc",
    "src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.\n  More about it.\n",
    ["src/a.ts | error TS2322: Type 'string' is not assignable to type 'number'."],
  ],
  [
    "tsc with colours",
    "\u001b[96msrc/a.ts\u001b[0m:3:7 - error TS6133: 'x' is unused.\r\n\r\n3 const x = 1;\r\n\r\nFound 1 error in src/a.ts:3\r\n",
    ["src/a.ts | error TS6133: 'x' is unused."],
  ],
  [
    "ESLint",
    "\n/workspace/app/[id]/a.js\n  1:7   error    'x' is unused  no-unused-vars\n  12:1  warning  No console  no-console\n\n✖ 2 problems (1 error, 1 warning)\n",
    ["app/[id]/a.js | error 'x' is unused no-unused-vars", "app/[id]/a.js | warning No console no-console"],
  ],
  ["xo", "\n  index.js:4:2\n  ✖  4:2  Missing semicolon.  semi\n\n  1 error\n", ["index.js | Missing semicolon. semi"]],
  [
    "Biome",
    "src/a.ts:1:1 lint/suspicious/noDebugger  FIXABLE  ━━━━━━\n\n  × No debugger.\n\n  > 1 │ b.js:1: debugger;\nsrc/b.ts format ━━━━\ncheck ━━━━\n",
    ["src/a.ts | lint/suspicious/noDebugger", "src/b.ts | format"],
  ],
  [
    "oxlint",
    "  × eslint(no-debugger): No debugger\n   ╭─[src/a.js:2:1]\n 2 │ debugger;\n",
    ["src/a.js | × eslint(no-debugger): No debugger"],
  ],
  [
    "Prettier",
    "Checking formatting...\n[warn] docs/a b.md\n[warn] Code style issues found in the above file. Run Prettier with --write to fix.\n",
    ["docs/a b.md | is not formatted"],
  ],
  [
    "ruff",
    "E501 Line too long (101 > 88)\n --> src/a.py:1:89\n  |\n1 | x = 1\nhelp: Split it\n\nFound 1 error.\n",
    ["src/a.py | E501 Line too long (0 > 0)"],
  ],
  [
    "mypy",
    'a.py:3: error: Name "x" is not defined  [name-defined]\na.py:3: note: See the docs\nFound 1 error in 1 file (checked 2 source files)\n',
    ['a.py | error: Name "x" is not defined [name-defined]'],
  ],
  ["Black", "would reformat /workspace/a.py\n\nOh no!\n1 file would be reformatted.\n", ["a.py | is not formatted"]],
  ["go vet", "# shop/cart\n./cart/a.go:9:2: unreachable code\n", ["cart/a.go | unreachable code"]],
  ["gofmt", "cart/a.go\n", ["cart/a.go | is not formatted"]],
  ["rustfmt", "Diff in /workspace/src/lib.rs:4:\n fn a() {\n-    b.c\n+    b.c\n", ["src/lib.rs | is not formatted"]],
  [
    "Clippy",
    "warning: unneeded `return`\n --> src/lib.rs:2:5\n  |\nnote: defined here\n --> src/a.rs:1:1\n",
    ["src/lib.rs | warning: unneeded `return`"],
  ],
  ["Maven", "[ERROR] /workspace/src/A.java:[7,5] Missing a comment.\n", ["src/A.java | Missing a comment."]],
  [
    "Prettier at a file that it cannot parse",
    "[error] a.js: SyntaxError: Unexpected token (3:1)\n[error] > 3 | }\n",
    ["a.js | SyntaxError: Unexpected token (0:0)"],
  ],
  [
    "ESLint in files with odd names",
    "/workspace/a b.js\n  1:7  error  Unused\n\n/workspace/bin/cli\n  1:7  error  Unused\n",
    ["a b.js | error Unused", "bin/cli | error Unused"],
  ],
  ["flake8 in a script", "./bin/tool:1:1: F401 unused\n12:30:45: done\n", ["bin/tool | F401 unused"]],
  [
    "Pyright",
    "/workspace/a.py\n  /workspace/a.py:1:8 - warning: No source\n/workspace/b.py\n  /workspace/b.py:1:1 - information: int\n",
    ["a.py | warning: No source"],
  ],
  [
    "Clippy on a whole crate",
    "warning: multiple versions for dependency `a`\n\nwarning: `shop` (lib) generated 1 warning\n",
    [" | warning: multiple versions for dependency `a`"],
  ],
  ["a crash", "TypeError: x is not a function\n    at run (/workspace/lint.js:3:9)\n\nNode.js v20.1.0\n", []],
])("reads %s", (_, output, errors) => {
  expect(read(output)).toEqual(errors);
});

it("is not held up by lines that almost name a place", () => {
  const lines = ["a.b ".repeat(5_000), "a.b(1,".repeat(5_000), `a.b:1 ${"x ━ ".repeat(5_000)}`, "-->".repeat(5_000)];
  expect(readErrors(`${lines.join("\n")}\n`.repeat(200), "/workspace")).toHaveLength(200);
});
