import fc from "fast-check";
import { expect, it } from "vitest";
import { isTestPath } from "../sources";
import { deferBuilds } from "./install-scripts";
import { nodeProposal } from "./propose";
import { nodeSetup } from "./setup";

const textOf = (file) => (typeof file === "object" ? JSON.stringify(file) : file);

function propose(files, ciCommands = []) {
  const read = (path) => textOf(files[path]);
  const found = nodeProposal.propose({
    paths: Object.keys(files),
    read,
    ciCommands,
    declaredCommands: null,
    isTestPath,
  });
  return { ...found, gates: Object.fromEntries(found.gates.map(({ name, run }) => [name, run])) };
}
const withScripts = (scripts, more = {}) => ({ "package.json": { scripts, ...more } });

it.each([
  [{ "bun.lockb": "" }, [], "bun install --frozen-lockfile"],
  [{ "bun.lock": "", "package-lock.json": "" }, ["bun install"], "bun install --frozen-lockfile"],
  [{ "bun.lock": "", "package-lock.json": "" }, [], "(npm ci || npm ci --legacy-peer-deps)"],
  [{ "yarn.lock": "", ".yarnrc.yml": "" }, [], "yarn install --immutable"],
  [{ "pnpm-workspace.yaml": "" }, ["pnpm i --ignore-scripts"], "pnpm install --ignore-scripts"],
])("installs from %j and %j", (files, ci, setup) => {
  expect(propose({ "package.json": { dependencies: { ms: "2" } }, ...files }, ci).setup).toBe(setup);
});

it.each([
  [
    { test: "standard && TZ=UTC nyc --lines 90 ava" },
    [],
    { lint: "npx standard", test: "TZ=UTC npx nyc --lines 90 ava" },
  ],
  [{ test: "eslint . && node run-tests.js" }, [], { lint: "npx eslint .", test: "node run-tests.js" }],
  [{ test: "node tests.js && codecov" }, [], { test: "node tests.js" }],
  [{ test: "tsc && mocha out && tsd" }, [], { types: "npx tsc && npx tsd", test: "npx tsc && npx mocha out" }],
  [
    { pretest: "npm run lint", lint: "eslint", test: "jest --watchAll" },
    [],
    { lint: "npm run lint", test: "npm test --ignore-scripts" },
  ],
  [
    { test: "run-s test:*", "test:types": "tsc", "test:unit": "jest", "test:browser": "karma start" },
    [],
    { types: "npm run test:types", test: "npm run test:unit" },
  ],
  [{ test: "cd lib && eslint . && jest" }, [], { test: "npm test --ignore-scripts" }],
  [{ test: "mocha", "test:ci": "c8 --100 npm test" }, ["npm run test:ci"], { test: "npm run test:ci" }],
  [
    { spec: "vitest", style: "prettier -c .", tidy: "eslint --fix" },
    ["npm run tidy", "npm run style", "npm run spec"],
    { format: "npm run style", test: "npm run spec" },
  ],
])("makes gates of %j and %j", (scripts, ci, gates) => {
  expect(propose(withScripts(scripts), ci).gates).toEqual(gates);
});

it("gives a workspace's packages their own gates, and first builds what they import", () => {
  const member = (name, more) => ({ name, main: "dist/index.js", scripts: { build: "tsc", test: "vitest" }, ...more });
  const found = propose({
    ...withScripts({ test: "turbo run test", lint: "turbo run lint" }, { workspaces: ["libs/*", "!libs/old"] }),
    "libs/app/package.json": member("app", { dependencies: { ui: "*" } }),
    "libs/app/a.test.ts": "",
    "libs/ui/package.json": member("ui", { dependencies: { core: "*" } }),
    "libs/ui/src/untested.ts": "",
    "libs/core/package.json": member("core", { scripts: { build: "tsc", lint: "eslint" } }),
    "libs/old/package.json": member("old"),
  });
  expect(found.gates).toEqual({ "lint:libs/core": "npm run lint", "test:libs/app": "npm test" });
  expect(found.prepare).toBe("(cd libs/core && npm run build) && (cd libs/ui && npm run build)");
});

it("builds for a type check of the whole workspace only where CI builds", () => {
  const files = {
    ...withScripts({ typecheck: "tsc --noEmit" }, { workspaces: ["*"] }),
    "site/package.json": { dependencies: { ui: "*" } },
    "ui/package.json": { name: "ui", main: "dist/index.js", scripts: { build: "tsc" } },
  };
  expect([propose(files).prepare, propose(files, ["npm run build"]).prepare]).toEqual([
    undefined,
    "(cd ui && npm run build)",
  ]);
});

it("finds the runner of an Nx project that has no scripts", () => {
  const files = { "nx.json": "", "libs/a/project.json": "", "libs/a/jest.config.ts": "", "libs/a/a.spec.ts": "" };
  expect(propose({ ...withScripts({ test: "nx run-many -t test" }), ...files }).gates).toEqual({
    "test:libs/a": "npx jest",
  });
});

it.each([
  ['require("../dist/a.js")', {}, "npm run build"],
  ['import a from "own"', {}, "npm run build"],
  ['import a from "own"', { "vitest.config.ts": "alias: {}" }, undefined],
  ['require("../lib/a.js")', { "lib/a.js": "" }, undefined],
])("builds for a test with %s and %j only if it must", (text, files, prepare) => {
  const own = withScripts({ build: "tsc", test: "vitest" }, { name: "own", exports: "./dist/a.js" });
  expect(propose({ ...own, "test/a.js": text, ...files }).prepare).toBe(prepare);
});

it("gives an application, but no library, its database and generated client", () => {
  const files = withScripts({ test: "jest" }, { dependencies: { ioredis: "5" }, devDependencies: { prisma: "7" } });
  expect(propose(files).services).toEqual([]);
  expect(propose({ ...files, "db/schema.prisma": 'provider = "postgresql"' })).toMatchObject({
    services: ["postgres", "redis"],
    prepare: expect.stringContaining("npx prisma generate"),
  });
});

it.each([
  ["{ webServer: {}, use: { baseURL: 'http://localhost' } }", "npm run e2e"],
  ["{ projects: [{ name: 'chromium' }, { name: 'firefox' }] }", "npm run e2e -- --project=chromium"],
  ["{ use: { baseURL: 'http://localhost' } }", undefined],
  ["{ webServer: {}, use: { storageState: 'user.json' } }", undefined],
])("proposes Playwright with %s only if it can run", (config, run) => {
  const files = { ...withScripts({ test: "vitest", e2e: "playwright test" }), "playwright.config.ts": config };
  const { gates, setup } = propose(files, ["npm test", "npm run e2e"]);
  expect([gates.e2e, setup.includes("provide_playwright_browser")]).toEqual([run, run !== undefined]);
});

it.each([
  ["'npm run preview'", "npm run build"],
  ["process.env.CI\n ? 'npx next start'\n : 'npm run dev'", "npm run build"],
  ["'npx serve dist'", "npm run build"],
  ["'npm run build && npm run preview'", undefined],
  ["'npm run dev'", undefined],
])("builds for Playwright's server %j only if it must", (command, prepare) => {
  const scripts = { test: "playwright test", build: "vite build", preview: "vite preview --port 5050", dev: "vite" };
  const config = `export default { webServer: {\n command: ${command},\n } }`;
  expect(propose({ ...withScripts(scripts), "playwright.config.ts": config }).prepare).toBe(prepare);
});

it.each([
  ["{ browser: 'chromium' }, { browser: 'webkit' }", "npm test -- --browser.name=chromium"],
  ["{ browser: 'chromium' }", "npm test"],
])("gives vitest's browser mode Chromium alone, with the instances %s", (instances, run) => {
  const manifest = { scripts: { test: "vitest" }, devDependencies: { "@vitest/browser-playwright": "4" } };
  const config = `export default { test: { browser: { instances: [${instances}] } } }`;
  const { gates, setup } = propose({ "package.json": JSON.stringify(manifest), "vitest.config.js": config });
  expect([gates.test, setup]).toEqual([run, expect.stringContaining("provide_playwright_browser")]);
});

it("never leaves out a runner, whatever else the scripts do", () => {
  const step = fc.constantFrom("eslint .", "tsc", "tsd", "npm run a", "npm test", "rm -r x", "cd x", "codecov", "$X");
  const steps = fc.array(step, { maxLength: 4 });
  const property = fc.property(steps, steps, steps, (before, after, other) => {
    const scripts = { test: [...before, "jest", ...after].join(" && "), a: other.join(" && ") };
    expect(propose(withScripts(scripts)).gates.test).toMatch(/jest|npm test/);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

async function defer(command, files) {
  const readText = async (path) => textOf(files[path]);
  const project = {
    command,
    manifests: Object.keys(files),
    has: (path) => path in files,
    onlyInstalls: () => true,
    readText,
  };
  return (await deferBuilds(project)).map(({ path, text, command }) => [path, JSON.parse(text).scripts, command]);
}

it.each([
  [{ prepare: "husky || true" }, {}, null],
  [{ prepublish: "jest" }, {}, null],
  [{ postinstall: "patch-package && nuxt prepare" }, { postinstall: "patch-package" }, "npm exec -c 'nuxt prepare'"],
  [{ prepare: "eslint . && tsc && lefthook install" }, {}, "npm exec -c tsc"],
  [{ postinstall: "playwright install" }, { postinstall: "(playwright install || true)" }, null],
])("keeps only what installs of %j in the layer", async (scripts, kept, command) => {
  expect(await defer("npm ci", withScripts(scripts))).toEqual([["package.json", kept, command]]);
});

it("defers the builds of a subfolder's workspace in order, and no other folder's", async () => {
  const scripts = { prepare: "tsc" };
  const builds = await defer("(cd web && (pnpm install || pnpm i)) && (cd api && go mod download)", {
    "package.json": { scripts },
    "web/package.json": { scripts: { postinstall: "node fetch.js" } },
    "web/pnpm-workspace.yaml": "packages: ['*']",
    "web/a/package.json": { scripts, dependencies: { b: "*" } },
    "web/b/package.json": { scripts, name: "b" },
  });
  expect(builds.map(([, , command]) => command)).toEqual([
    "(cd web/b && pnpm run prepare)",
    "(cd web/a && pnpm run prepare)",
  ]);
});

it.each([
  [{ "bun.lock": '{\n"lockfileVersion": 1,\n"packages": { "bun-types": ["bun-types@1.2.9"] } }' }, "bun@1.2.9"],
  [{ "web/.bun-version": "1.3.2\r\n" }, "bun@1.3.2 pinned"],
  [{}, "bun@1"],
])("takes Bun's version from %j", async (files, version) => {
  const readText = async (path) => files[path];
  const project = { command: "cd web && bun i", calls: (name) => name === "bun", readText, readJson: readText };
  expect(await nodeSetup.provideTools(project)).toEqual([`provide_npm_tool bun ${version}`]);
});
