import { expect, it } from "vitest";
import { makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { openRepository } from "@/workers/git/open-repository";
import { readSettings } from "./read-settings";

process.env.MILLWRIGHT_HOME = tempDir();

async function read(files) {
  const repository = await openRepository({ origin: await makeRepo(files) });
  return readSettings({ repository, commit: (await repository.fetch()).commit });
}
const json = JSON.stringify;

it("reads a file as Windows saves it, and proposes only what it leaves out", async () => {
  const found = await read({
    "Millwright.yaml": "\uFEFFenv: { PORT: 80 }\r\n\r\nprotected:\rgates:\r\n  - name: check\r\n    run:\u00a0make\r\n",
    "package.json": "{}",
    "package-lock.json": "{}",
  });
  expect(found).toMatchObject({
    proposed: false,
    hasCode: false,
    settings: { setup: "npm ci", env: { PORT: "80" }, gates: [{ name: "check", run: "make" }] },
  });
  expect(repoSettingsSchema.parse(found.settings)).toEqual(found.settings);
});

it("gives the project's own set-up no variable or service that goes with the proposed one", async () => {
  const manifest = { private: true, scripts: { test: "jest" }, dependencies: { puppeteer: "24", pg: "8" } };
  const { settings } = await read({ "package.json": json(manifest), "millwright.yml": "setup: npm install" });
  expect([settings.env, settings.services]).toEqual([{}, []]);
});

it.each([
  ["gates:\n\t- a", "line 2: Tabs are not allowed"],
  ["setup: a\nsetup: b", "line 2: Map keys must be unique"],
  ["env: {}\ngate: []", "line 2: `gate` is not a setting. Remove it, or use one of setup,"],
  ["gates:\n  - name: a\n    cmd: b", "line 3: `gates[0].cmd` is not a setting"],
  ["gates:\n  - run: a", "line 2: `gates[0].name` is missing"],
  ["gates:\n  - name: a", "line 2: `gates[0].run`: a command gate needs `run`"],
  ["gates:\n  - { name: a, run: b }\n  - { name: a, run: c }", "line 3: `gates[1].name`: give each gate its own name"],
  ["gates: [{ name: a, run: b, timeout: 30 }]", "use a time such as 30s"],
  ["gates: [{ name: a, run: b, cwd: ../x }]", "use a path inside the repository"],
  ["limits:\n  parallel: many", "line 2: `limits.parallel` must be a number"],
  ["- a", "line 1: the file must be a mapping"],
  ["a: &a [*a]", "without aliases"],
  [`# ${"x".repeat(100_000)}`, "is over 100 KB"],
])("says what is wrong, and where (%#)", async (text, message) => {
  const error = await read({ "millwright.yml": text }).catch((thrown) => thrown);
  expect([error.name, error.message]).toEqual(["MillwrightError", expect.stringContaining(message)]);
  expect(error.message).toMatch(/^millwright\.yml/);
});

it.each([
  [{ "README.md": "" }, []],
  [{ "a.test.js": "" }, ["test: node --test"]],
  [
    {
      "package.json": json({
        scripts: { pretest: "lint", test: "npm run tests-only", "tests-only": "tape", posttest: "aud" },
      }),
    },
    ["npm install", "lint: npm run pretest", "test: npm run tests-only"],
  ],
  [
    { "package.json": json({ scripts: { test: "tape", posttest: "npm audit" } }) },
    ["npm install", "test: npm test --ignore-scripts"],
  ],
  [
    { "package.json": json({ scripts: { lint: "eslint", typecheck: "tsc", test: "jest" } }), "yarn.lock": "" },
    ["yarn install --ignore-engines", "lint: yarn run lint", "types: yarn run typecheck", "test: yarn test"],
  ],
  [
    {
      "package.json": json({ scripts: { test: "pnpm -r test" } }),
      "pnpm-workspace.yaml": "packages:\n  - 'libs/*'\n",
      "libs/a/package.json": json({ scripts: { test: "vitest" } }),
    },
    ["pnpm install", "test:libs/a: pnpm test"],
  ],
  [
    {
      "package.json": json({ scripts: { test: "pnpm -r test" } }),
      "pnpm-workspace.yaml": "packages: ['libs/*'] # all of them\n",
      "libs/a/package.json": json({ scripts: { test: "vitest" } }),
    },
    ["pnpm install", "test:libs/a: pnpm test"],
  ],
  [
    { "tox.ini": "[testenv]\r\ndeps =\r\n  freezegun\r\n", "test_a.py": "" },
    ["pip install freezegun pytest", "test: python -m pytest"],
  ],
  [
    {
      "setup.py": "setup(extras_require={'test': ['a'], 'docs': []})",
      "tox.ini": "[testenv]\ndeps =\n  freezegun>=1\n  py27: mock\n",
      "test_a.py": "",
    },
    ["pip install -e '.[test]' 'freezegun>=1' pytest", "test: python -m pytest"],
  ],
  [
    { "pyproject.toml": "[project]\n[tool.ruff]\n[tool.mypy]\n", "uv.lock": "", "tests.py": "" },
    [
      "uv sync --frozen --inexact && uv pip install pytest ruff mypy",
      "lint: ruff check .",
      "types: mypy .",
      "test: python -m pytest tests.py",
    ],
  ],
  [
    { "api/go.mod": "", "core/Cargo.toml": "" },
    [
      "(cd api && go mod download && go test -run NONE container/ring && go vet container/ring) && (cd core && cargo fetch)",
      "lint:api: go vet ./...",
      "test:api: go test ./...",
      "test:core: cargo test --workspace --offline",
    ],
  ],
])("proposes set-up and gates (%#)", async (files, expected) => {
  const { settings, proposed } = await read(files);
  expect([settings.setup, ...settings.gates.map(({ name, run }) => `${name}: ${run}`)].filter(Boolean)).toEqual(
    expected,
  );
  expect(proposed).toBe(true);
});
