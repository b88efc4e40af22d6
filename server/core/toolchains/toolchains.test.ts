import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assertProperty } from "@/e2e/support/assert-property";
import { repoSettingsSchema } from "@/server/core/settings/repo-settings";
import { calledPrograms, commandsOf } from "./called-programs";
import { chooseInstalled, chooseOffered, meetsLimits, PINNABLE } from "./choose-version";
import { planInstalls } from "./plan-installs";
import { VERSION_FILES, wantedVersions } from "./wanted-versions";

/** The machine's default version, and those on offer. */
const VERSIONS = {
  node: ["20.20.2", "18.20.5 20.19.3 22.11.0 22.13.0 22.22.3 24.16.0 25.8.2 26.1.0"],
  python3: ["3.11.7", "3.9.23 3.10.22 3.11.17 3.12.4 3.12.15 3.13.16 3.14.8 3.15.0rc2"],
  go: ["1.24.2", "1.22.12 1.24.13 1.25.10 1.26.3"],
  rustc: ["1.80.0", "1.70.0 1.85.1 1.96.0"],
  java: ["17.0.15", "8.0.472 11.0.30 17.0.18 21.0.10 25.0.2"],
  mvn: ["3.8.7", "3.9.9 3.9.16"],
  gradle: ["4.4.1", "8.9.0 8.10.2 8.11.1 9.3.1"],
  cmake: ["3.25.1", "3.28.4 3.31.8 4.4.4"],
};
const toolOf = (name) => PINNABLE.find(({ program }) => program === name);
const json = (value) => ({ "package.json": JSON.stringify(value) });

function wantedIn(files, more = {}) {
  const use = { folders: [""], programs: Object.keys(VERSIONS), runsScripts: false, env: {}, ciVersions: [] };
  return wantedVersions({ ...use, read: (path) => files[path], ...more });
}

function chosen(program, files, ci = [], more = {}) {
  const tool = toolOf(program);
  const ciVersions = ci.map((version) => ({ name: tool.names[0], version, source: "CI" }));
  const wanted = wantedIn(files, { ciVersions, ...more })[program];
  const [own, offered] = VERSIONS[program];
  return chooseInstalled(tool, wanted, [own]) ? "machine" : chooseOffered(tool, wanted, offered.split(" "));
}

const lockfile = {
  "package-lock.json": '{"a":{"engines": {\n "node": "^22.12 || >=24"}},"b":{"engines": {"node": "^20.9"}}}',
};
const devcontainer = (value) => ({ ".devcontainer/devcontainer.json": `// ours\n${JSON.stringify(value)}` });
const gradleWrapper = (version) => ({
  "gradle/wrapper/gradle-wrapper.properties": `distributionUrl=https\\://a.test/gradle-${version}-bin.zip\r\n`,
});

test.each([
  ["node", {}, [], "machine"],
  ["node", { ".nvmrc": "# ours\r\nLTS/Jod\r\n" }, ["24"], "22.22.3"],
  ["node", { ".nvmrc": "22.12.0" }, [], "22.13.0"],
  ["node", { ".nvmrc": "20.1.0" }, [], "machine"],
  ["node", { ".nvmrc": "23" }, [], undefined],
  ["python3", { ".python-version-default": "3.14\r\n" }, [], "3.14.8"],
  ["python3", { ".python-version-default": "3.14\n" }, ["3.11"], "machine"],
  ["node", { ".nvmrc": "22.11.0", ...json({ packageManager: "pnpm@11.0.0" }) }, [], "22.13.0"],
  ["node", json({ engines: { node: ">=18" } }), ["18", "20.x", "22"], "machine"],
  ["node", json({ engines: { node: ">=18" } }), ["18", "22"], "22.22.3"],
  ["node", json({ engines: { node: ">=18" } }), ["lts/*"], "24.16.0"],
  ["node", json({ engines: { node: ">=22" } }), ["20"], "24.16.0"],
  ["node", json({ engines: { node: "not a range" } }), [], "machine"],
  ["node", json({ volta: { node: "22.11.0" } }), [], "22.11.0"],
  ["node", json({ devEngines: { runtime: [{ name: "node", version: "^26" }] } }), [], "26.1.0"],
  ["node", lockfile, [], "24.16.0"],
  ["node", lockfile, ["20"], "machine"],
  ["node", lockfile, ["20", "22"], "22.22.3"],
  ["node", { "pnpm-lock.yaml": "    engines: {node: '>=25'}\n" }, [], "25.8.2"],
  ["node", { ".tool-versions": "ruby 3.3\r\nnodejs 22.11.0 20.1.0 # ours" }, [], "22.11.0"],
  ["node", { "mise.toml": '[tools]\nnode = { version = "22" }' }, [], "22.22.3"],
  ["node", devcontainer({ image: "a.test/devcontainers/typescript-node:1-22-bookworm" }), [], "22.22.3"],
  ["node", devcontainer({ features: { "a.test/features/node:1": { version: "18" } } }), [], "18.20.5"],
  ["node", devcontainer({ image: "node:22" }), ["20"], "machine"],
  ["python3", { "pyproject.toml": '[project]\nrequires-python = ">= 3.13, <4, !=3.13.1"' }, [], "3.13.16"],
  ["python3", { "pyproject.toml": '[project]\nrequires-python = "~=3.9"' }, [], "machine"],
  ["python3", { "pyproject.toml": '[project]\nrequires-python = "~=3.9.1"' }, [], "3.9.23"],
  ["python3", { "pyproject.toml": '[project]\nrequires-python = ">3.11"' }, [], "machine"],
  ["python3", { "pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.12"' }, [], "3.12.15"],
  ["python3", { "setup.py": "setup(python_requires='>=3.8,<3.11')" }, [], "3.10.22"],
  ["python3", {}, ["pypy3.11", "3.13", "3.14t", "3.15"], "3.13.16"],
  ["go", { "go.mod": "module a\n\ngo 1.22\n" }, ["1.22.x"], "machine"],
  ["go", { "go.mod": "module a\r\ngo 1.24.5\r\n" }, ["stable"], "1.26.3"],
  ["go", { "go.mod": "go 1.22\ntoolchain go1.25.1" }, [], "1.26.3"],
  ["rustc", { "Cargo.toml": '[workspace.package]\nedition = "2024"' }, [], "1.96.0"],
  ["rustc", { "rust-toolchain": "1.70.0\n" }, [], "1.70.0"],
  ["rustc", { "rust-toolchain.toml": '[toolchain]\nchannel = "1.99"' }, [], "1.96.0"],
  ["java", { "pom.xml": "<source>1.8</source><profiles><release>25</release></profiles>" }, [], "machine"],
  ["java", { "pom.xml": "<jdk>21</jdk><release>\u0024{jdk}</release>" }, [], "21.0.10"],
  ["java", { "build.gradle.kts": "languageVersion = JavaLanguageVersion.of(25)" }, [], "25.0.2"],
  ["java", gradleWrapper("6.9"), [], "11.0.30"],
  ["java", { ".sdkmanrc": "java=21.0.2-tem" }, [], "21.0.10"],
  ["java", { ".tool-versions": "java temurin-11.0.2+9" }, [], "11.0.30"],
  ["mvn", { "pom.xml": "<requireMavenVersion><version>[3.9,)</version>" }, [], "3.9.16"],
  ["gradle", gradleWrapper("8.10"), [], "8.10.2"],
  ["cmake", { "CMakeLists.txt": "CMAKE_MINIMUM_REQUIRED (VERSION 3.10...3.30)" }, [], "machine"],
  ["cmake", { "CMakeLists.txt": "cmake_minimum_required(VERSION 3.28)" }, [], "3.31.8"],
])("%s for %j, where CI uses %j, is %s", (program, files, ci, version) => {
  expect(chosen(program, files, ci)).toBe(version);
});

test("a variable overrules every file, and a folder counts only if a command works in it", () => {
  const files = { "web/.nvmrc": "22", "web/package.json": "{}" };
  expect(chosen("node", files)).toBe("machine");
  expect(chosen("node", files, [], { folders: ["", "web"] })).toBe("22.22.3");
  expect(chosen("node", files, [], { folders: ["", "web"], env: { NODE_VERSION: "20" } })).toBe("machine");
});

test("a toolchain that no command can call is not asked for", () => {
  const files = json({ engines: { node: ">=26" } });
  expect(Object.keys(wantedIn(files, { programs: ["go"] }))).toEqual(["go"]);
  expect(Object.keys(wantedIn(files, { programs: ["make"], runsScripts: true }))).toEqual(["node"]);
});

test("no file's text makes the choice fail, or leave the project's limits", () => {
  const piece = fc.constantFrom(
    ...'>= < ^ ~= || , * . 1 3 22 0 09 x lts/ \n " { } node python go nightly'.split(" "),
    " ",
  );
  const wrappers = [
    (text) => text,
    (node) => JSON.stringify({ engines: { node } }),
    (text) => `[project]\nrequires-python="${text}"`,
  ];
  const text = fc.tuple(fc.string({ unit: piece }), fc.constantFrom(...wrappers)).map(([each, wrap]) => wrap(each));
  assertProperty(
    fc.property(fc.dictionary(fc.constantFrom(...VERSION_FILES), text, { maxKeys: 30 }), (files) => {
      for (const [program, wanted] of Object.entries(wantedIn(files))) {
        const version = chooseOffered(toolOf(program), wanted, VERSIONS[program][1].split(" "));
        expect(version === undefined || meetsLimits(wanted, version)).toBe(true);
      }
    }),
    { numRuns: 30 },
  );
});

test("programs are found in every command, and in the scripts that they run", async () => {
  const settings = repoSettingsSchema.parse({
    setup: "(cd apps/web && npm ci) && CI=1 timeout 60 make deps",
    gates: [{ name: "test", run: "npm test", cwd: "apps/web" }],
    services: [{ name: "api", run: "exec just serve" }],
  });
  const scripts = { pretest: "npm run build", build: "cmake . && npm test", test: "echo ninja", unused: "gradle" };
  const read = async (path) => (path === "apps/web/package.json" ? JSON.stringify({ scripts }) : undefined);
  expect(await calledPrograms(commandsOf(settings), { read, list: async () => [] })).toEqual({
    programs: ["npm", "make", "just", "echo", "cmake"],
    folders: ["", "apps", "apps/web"],
  });
});

describe("the plan", () => {
  const redis = { name: "redis", servers: ["redis-server", "valkey-server"], packages: ["redis-server"] };
  const plan = ({ files = {}, packages = [], has = ["just", "valkey-server"], isComplete = true }) => {
    const programs = ["python3", "cargo", "just", "unheard-of"];
    const versions = { python3: { version: "3.11.7", isComplete }, rustc: { version: "1.90.0", isComplete: true } };
    const machine = { isImage: false, versions, has: (name) => has.includes(name) };
    return planInstalls({ wanted: wantedIn(files, { programs }), programs, packages, services: [redis] }, machine);
  };
  const reasons = (options) => plan(options).installs.map(({ reason, isRequired }) => [reason, isRequired]);

  test("is empty for a machine that has everything", () => {
    expect(plan({})).toEqual({ installs: [], env: {}, warnings: [] });
  });

  test("requires only what a version file or `packages` names", () => {
    expect(reasons({ has: [], isComplete: false })).toEqual([
      ["The sandbox's Python lacks venv or its headers.", false],
      ["The service redis needs redis-server, which the sandbox lacks.", false],
      ["The project calls just, which the sandbox lacks.", false],
    ]);
    const files = { ".python-version": "3.13" };
    expect(reasons({ files })).toEqual([[".python-version asks for Python 3.13, and the sandbox has 3.11.7.", true]]);
    expect(reasons({ files, packages: ["python=3.12"] })).toEqual([["`packages` names python=3.12.", true]]);
  });

  test("lets a stable Rust stand in for a nightly one, and says so", () => {
    expect(plan({ files: { "rust-toolchain": "nightly-2026-01-01" } })).toEqual({
      installs: [],
      env: { RUSTC_BOOTSTRAP: "1" },
      warnings: [expect.stringContaining("rust-toolchain asks for nightly Rust")],
    });
  });
});
