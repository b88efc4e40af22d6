import { describe, expect, it, vi } from "vitest";
import { gateProject } from "@/e2e/support/gate-project";

vi.setConfig({ testTimeout: 900_000 });

const math = "exports.add = (a, b) => a + b;\nexports.double = (a) => a;\n";
const mended = math.replace("=> a;", "=> a * 2;");
const json = JSON.stringify;
const header = 'const m = require("../math.js");\nconst assert = require("assert");\n';
const asserting = (name, check) => `test("${name}", () => {\n  assert.ok(${check});\n});\n`;
const planned = (name, check) => `test("${name}", async (t) => {\n  t.assert(${check});\n});\n`;

/** The base names two tests, and a change to one file is proven by running that file alone. */
async function expectProof({ files, imports, spec = asserting, folder = "test", source = "math.js", gate = "test" }) {
  const file = (...specs) => header + imports + specs.join("");
  const adds = spec("adds", "m.add(1, 2) === 3");
  const project = await gateProject({
    ".gitignore": "node_modules\ndist\n",
    [source]: math,
    [`${folder}/math.test.js`]: file(adds),
    [`${folder}/other.test.js`]: file(spec("other", "m.add")),
    ...files,
  });
  expect([project.onBase.problems, project.expected[gate]?.toSorted()]).toEqual([[], ["adds", "other"]]);
  const { proof, objections } = await project.attempt({
    [source]: mended,
    [`${folder}/math.test.js`]: file(adds, spec("doubles", "m.double(2) === 4")),
  });
  expect([objections, proof.red]).toEqual([[], { status: "proven", tests: ["doubles"] }]);
  const red = project.recorded.filter(({ purpose }) => purpose === "red-proof");
  expect(red.map(({ tests }) => tests.length)).toEqual([2]);
  return project;
}

const manifest = (test, devDependencies, more = {}) => ({
  "package.json": json({ name: "math", scripts: { test }, devDependencies, ...more }),
});
const nodeTest = 'const { test } = require("node:test");\n';

describe.runIf(process.env.ALL_ECOSYSTEMS)("JavaScript projects with nothing configured", () => {
  it.each([
    ["Bun", manifest("bun test --watch", { ms: "2.1.3" }), 'const { test } = require("bun:test");\n', asserting],
    ["AVA", manifest("c8 ava --watch", { ava: "6.4.1", c8: "10.1.3" }), 'const test = require("ava");\n', planned],
    ["borp", manifest("borp", { borp: "0.20.0" }), nodeTest, asserting],
    ["tsx", manifest("tsx --test test/*.js", { tsx: "4.20.3" }), nodeTest, asserting],
    ["Jasmine", manifest("jasmine 'test/*.js'", { jasmine: "5.9.0" }), "const test = it;\n", asserting],
    [
      "tap",
      manifest("tap --disable-coverage --allow-empty-coverage", { tap: "21.1.0" }),
      'const { test } = require("tap");\n',
      (name, check) => planned(name, check).replace("t.assert", "t.ok"),
    ],
    [
      "Yarn Berry",
      manifest("node --test", { ms: "2.1.3" }, { packageManager: "yarn@4.9.2" }),
      `${nodeTest}require("ms");\n`,
      asserting,
    ],
  ])("%s", async (_, files, imports, spec) => {
    await expectProof({ files, imports, spec });
  });

  it("Playwright Test", async () => {
    await expectProof({
      files: {
        ...manifest("playwright test", { "@playwright/test": "1" }),
        "playwright.config.js": "module.exports = {};\n",
      },
      imports: 'const { test } = require("@playwright/test");\n',
      spec: (name, check) =>
        `test("${name}", async ({ page }) => {\n  assert.ok(await page.evaluate(String(!!(${check}))));\n});\n`,
    });
  });

  it.each([
    ["Turborepo", manifest("turbo run test", { turbo: "2" }, { workspaces: ["libs/*"], packageManager: "npm@10.9.0" })],
    ["Nx", manifest("nx run-many -t test", { nx: "21" }, { workspaces: ["libs/*"] })],
  ])("%s", async (_, root) => {
    const build = "mkdir -p dist && cp source.js dist/index.js";
    await expectProof({
      files: {
        ...root,
        "libs/core/package.json": json({ name: "core", version: "1.0.0", main: "dist/index.js", scripts: { build } }),
        "libs/core/source.js": "exports.isBuilt = true;\n",
        "libs/app/package.json": json({ name: "app", dependencies: { core: "*" }, scripts: { test: "node --test" } }),
      },
      imports: `${nodeTest}assert.ok(require("core").isBuilt);\n`,
      folder: "libs/app/test",
      source: "libs/app/math.js",
      gate: "test:libs/app",
    });
  });

  it("installs from a lockfile that is out of step, but lets no change make it so", async () => {
    const lock = json({ name: "math", lockfileVersion: 3, packages: { "": { name: "math" } } });
    const files = { "package-lock.json": lock, "test/a.test.js": `${nodeTest}test("runs", () => {});\n` };
    const withPackage = manifest("node --test", { ms: "2.1.3" });
    expect((await gateProject({ ...files, ...withPackage })).expected).toEqual({ test: ["runs"] });
    const inStep = await gateProject({ ...files, ...manifest("node --test", {}) });
    expect((await inStep.attempt(withPackage)).objections).toContain("red");
  });
});
