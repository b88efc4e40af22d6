import { expect, test } from "vitest";
import { makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { openRepository } from "@/workers/git/open-repository";
import { readImportGraph } from "./read-import-graph";

process.env.MILLWRIGHT_HOME = tempDir();

async function graphOf(files, empty = []) {
  const origin = await makeRepo({ ...Object.fromEntries(empty.map((path) => [path, ""])), ...files });
  const repository = await openRepository({ origin });
  const graph = await readImportGraph({ repository, commit: (await repository.fetch()).commit });
  return Object.fromEntries(Object.entries(graph).filter(([, imported]) => imported.length > 0));
}

test("finds every form of script import, and none in comments or strings", async () => {
  const imported = ["a.ts", "b/index.js", "c.tsx", "d.cjs", "e.ts", "f.json", "g.css", "h.ts", "i.ts"];
  const graph = await graphOf(
    {
      "main.ts": [
        '\uFEFFimport a, { type A } from "./a.js";',
        'export * from "./b";',
        "import type {\r\n C,\r\n} from './c';",
        '// import "./no";',
        "const text = `import './no'` + \"require('./no')\";",
        'const d = <number>require("./d.cjs");',
        "const e = await import(`./e`);",
        'import f from "./f.json" with { type: "json" };',
        'import "./g.css?inline";',
        'import h = require("./h");',
        'type I = import("./i").I;',
        'import fs from "node:fs"; import out from "../../outside"; Buffer.from("./no");',
        '/* require("./no") */',
      ].join("\r\n"),
      "view.jsx": 'const v = <p>Don\'t import "./no"</p>;\nconst j = require("./j");',
      "broken.js": 'import "./j";\nfunction ( {{{',
      "test/all.js": 'require("../");',
      "package.json": '{"main": "b/index.js"}',
      "node_modules/x/index.js": 'require("../../j")',
      "huge.js": `import "./j";${" ".repeat(600_000)}`,
    },
    [...imported, "j.js", "no.ts"],
  );
  expect(graph).toEqual({
    "main.ts": imported,
    "view.jsx": ["j.js"],
    "broken.js": ["j.js"],
    "test/all.js": ["b/index.js"],
  });
});

test("follows tsconfig aliases, # imports and workspace packages", async () => {
  const imported = ["app/src/own.ts", "libs/core/src/index.ts", "libs/ui/parts/button.tsx", "shared/log.ts"];
  const graph = await graphOf(
    {
      "tsconfig.base.json":
        '\uFEFF{ // note\r\n"extends": "./app/tsconfig", "compilerOptions": {"paths": {"~/*": ["shared/*"],}}}',
      "app/tsconfig.json": '{"extends": "../tsconfig.base.json"}',
      "app/package.json": '{"imports": {"#own": {"node": "./src/own.js"}}}',
      "libs/core/package.json": '{"name": "@x/core", "main": "dist/index.js"}',
      "libs/ui/package.json": '{"name": "ui", "exports": {"./*": "./parts/*.tsx"}}',
      "libs/bad/package.json": "{ not json",
      "app/src/main.ts": 'import "~/log"; import "#own"; import "@x/core"; import "ui/button"; import "react";',
    },
    imported,
  );
  expect(graph).toEqual({ "app/src/main.ts": imported });
});

test("resolves Python's absolute and relative imports", async () => {
  const graph = await graphOf(
    {
      "src/pkg/sub/main.py": [
        '"""Use it so:\nimport pkg.no\n"""',
        "import json, pkg.a as a",
        "from . import b, VERSION",
        "from ..c import (  # both\n  one as uno,\n  two,\n)",
        "from pkg.d import *",
        "def late():\n    from pkg import \\\n        e",
      ].join("\r\n"),
      "tests/test_a.py": "import helpers\nfrom pkg import a\nfrom ... import nothing\n",
    },
    [
      ...["__init__", "a", "c", "d", "e", "no", "sub/__init__", "sub/b", "sub/json"].map(
        (name) => `src/pkg/${name}.py`,
      ),
      "tests/helpers.py",
    ],
  );
  expect(graph).toEqual({
    "src/pkg/sub/main.py": ["a", "c", "d", "e", "sub/__init__", "sub/b"].map((name) => `src/pkg/${name}.py`),
    "tests/test_a.py": ["src/pkg/a.py", "tests/helpers.py"],
  });
});
