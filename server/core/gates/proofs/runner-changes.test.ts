import { expect, it } from "vitest";
import { newDependencies } from "@/server/core/changes/new-dependencies";
import { findRunners } from "@/server/core/gates/commands/find-runners";
import { runnerChanges } from "./runner-changes";

const scripts = { test: "npm run unit", unit: "jest", docs: "typedoc" };
const manifest = (more = {}) => JSON.stringify({ scripts, ...more });
const scripted = (more) => manifest({ scripts: { ...scripts, ...more } });

function flagged(run, path, before, after, contract = {}) {
  const commands = [findRunners({ name: "test", run }, manifest())];
  const whole = {
    title: "",
    objective: "",
    criteria: ["`npm test` passes"],
    claims: ["**", "package.json"],
    ...contract,
  };
  return runnerChanges({ contract: whole, files: [{ path, before, after }], commands }).length > 0;
}

it.each([
  ["npm test", "package.json", manifest(), scripted({ unit: "jest one" }), true],
  ["npm test", "package.json", manifest(), scripted({ pretest: "cp a b" }), true],
  ["npm test", "package.json", manifest(), manifest({ jest: { testMatch: [] } }), true],
  ["npm test", "package.json", manifest(), manifest({ devDependencies: { jest: "file:fake" } }), true],
  ["npm test", "package.json", manifest(), manifest({ dependencies: { ms: "2" }, version: "2" }), false],
  ["npm test", "package.json", manifest(), scripted({ docs: "", build: "tsc" }), false],
  ["npm run unit", "package.json", manifest(), scripted({ posttest: "audit" }), false],
  ["pnpm -r test", "a/package.json", manifest(), scripted({ test: "true" }), true],
  ["npm test", "jest.config.js", undefined, "x", true],
  ["npm test", ".npmrc", undefined, "script-shell=/bin/true", true],
  ["npm test", "node_modules/.bin/jest", undefined, "x", true],
  ["npm test", ".nvmrc", "20", "22", true],
  ["npm test", "examples/.nvmrc", "20", "22", false],
  ["pytest", "mise.toml", undefined, '[tools]\npython = "3.14"', true],
  ["cargo test", "rust-toolchain.toml", undefined, '[toolchain]\nchannel = "nightly"', true],
  ["npm test", "tsconfig.json", "", "x", false],
  ["sh ./scripts/ci.sh", "scripts/ci.sh", "a", "b", true],
  ["mocha -r test/setup", "test/setup.js", "a", "b", true],
  ["node test.js", "test.js", "a", "b", false],
  ["node --check src/a.js", "src/a.js", "a", "b", false],
  ["make test", "Makefile", "a", "b", true],
  ["python -m pytest", "pytest.py", undefined, "x", true],
  ["pytest", "pyproject.toml", "", '[tool.pytest.ini_options]\naddopts = "-k a"', true],
  ["pytest", "pyproject.toml", "", '[project]\ndependencies = ["six"]', false],
  ["go test ./...", "a_test.go", "", "func TestMain(m *testing.M) {", true],
  ["cargo test", "Cargo.toml", "", "[lib]\nharness = false", true],
])("with %s, a change to %s (%#)", (run, path, before, after, expected) => {
  expect(flagged(run, path, before, after)).toBe(expected);
});

it("accepts what the contract names", () => {
  expect(flagged("npm test", "jest.config.js", "", "x", { claims: ["jest.config.js"] })).toBe(false);
  expect(
    flagged("npm test", "package.json", manifest(), scripted({ unit: "x" }), { objective: "Change the `unit` script" }),
  ).toBe(false);
});

it("lists what each kind of manifest gained", () => {
  expect(
    newDependencies([
      { path: "package.json", before: '{"dependencies":{"a":"1"}}', after: '{"devDependencies":{"a":"2","b":"^3"}}' },
      {
        path: "pyproject.toml",
        before: '[project]\ndependencies=["C_c"]',
        after: '[project]\ndependencies=["c-c>1","d[x]>=2"]',
      },
      { path: "go.mod", before: "", after: "require (\n\te.io/e v1.0.0\n\tf.io/f v1.0.0 // indirect\n)\n" },
      { path: "Cargo.toml", before: undefined, after: '[dependencies]\ng = { version = "1" }' },
      { path: "requirements.txt", before: "", after: "# note\r\n-r other.txt\r\nh==1 # why\r\n" },
    ]),
  ).toEqual(["b@^3", "d[x]>=2", "e.io/e@v1.0.0", "g@1", "h==1"]);
});
