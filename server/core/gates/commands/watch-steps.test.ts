import { describe, expect, it } from "vitest";
import { RUNNERS } from "@/server/core/ecosystems";
import { accountForSteps } from "./account-for-steps";
import { findRunners } from "./find-runners";
import { watchSteps } from "./watch-steps";

/** The gate's command and files as they would run, with `[go-on]` or `[record]` for each call of the step script. */
async function watch(run, files = {}, name = "test") {
  const watched = await watchSteps({
    command: findRunners({ name, run }, files["package.json"] ?? null),
    prepared: { run, env: {}, files: {}, sources: [], guessing: false },
    files: { read: async (path) => files[path], list: async () => Object.keys(files) },
    scratch: "/r",
  });
  const show = (text) => text?.replace(/\/bin\/bash \/r\.sh \d+ (\S+)/g, "[$1]");
  return { ...watched, run: show(watched.run), file: (path) => show(watched.files[path]) };
}
const scripts = (entries) => JSON.stringify({ scripts: entries });

it.each([
  ["tsc && A=1 jest --bail 2 -u src", "tsc && A=1 [go-on] jest --bail=0 src"],
  ["python -m pytest -xvs --maxfail=1 --snapshot-update", "[go-on] python -m pytest -xvs --maxfail=0"],
  ["go test -failfast ./... 2>&1 | tee log", "[go-on] go test ./... 2>&1 | tee log"],
  ["vitest run --coverage", "[go-on] vitest run --bail=0 --coverage.reportOnFailure=true --coverage.enabled=true"],
  ["./mvnw verify", "[go-on] ./mvnw --fail-at-end verify"],
  ["node serve.js & sleep 1; mocha -b", "node serve.js & sleep 1; [go-on] mocha --no-bail"],
  ['X="$(echo "a b")"; for f in *.js; do tape $f; done', 'X="$(echo "a b")"; for f in *.js; do [go-on] tape $f; done'],
  ["if node up.js && node ok.js; then tape; fi", "if node up.js && node ok.js; then [go-on] tape; fi"],
  [". ./tools.sh; setup_all; node lint.js; tape", ". ./tools.sh; setup_all; [record] node lint.js; [go-on] tape"],
])("has every part of %s run", async (run, watched) => {
  expect((await watch(run)).run).toBe(watched);
});

it.each([
  ["ruff check --fix . && ruff format .", "ruff check --no-fix --no-fix-only . && ruff format --check ."],
  ["npx eslint --fix . && biome check --write --unsafe", "npx eslint . && biome check"],
  ["prettier -w . && cargo fmt --all", "prettier --check . && cargo fmt --check --all"],
  ["cargo fmt -- --check && prettier -l .", "cargo fmt -- --check && prettier -l ."],
  ["ruff check --no-fix .", "ruff check --no-fix --no-fix-only ."],
  ["prettier a.js > b.js", "prettier a.js > b.js"],
  ["node generate.js && prettier --write out", "node generate.js && prettier --write out"],
  [
    "a; b | c; d || true; e || f; rm x; g",
    "[record] a; [record] b | [record] c; [record] d || true; e || [record] f; rm x; g",
  ],
])("has %s only check, and keeps its exit codes", async (run, watched) => {
  expect((await watch(run, {}, "lint")).run).toBe(watched);
});

it.each([
  "jest || tox",
  "tox",
  "make absent",
  "node run-all.js",
  "check() { jest; }; check",
  "[[ -f a && -f b ]] && jest",
  "cat <<END\njest\nEND",
])("leaves %s as it is, and knows that it cannot vouch for it", async (run) => {
  const watched = await watch(run, { "run-all.js": 'require("child_process");', Makefile: "test:\n\tjest\n" });
  expect(watched.run).toBe(run);
  expect(watched.unwatched).not.toEqual([]);
});

it("follows npm-run-all's globs and workspaces, and keeps each manifest's layout", async () => {
  const { file, unwatched } = await watch("npm test", {
    "package.json": scripts({
      test: "run-s test:*",
      "test:a": "tape a",
      "test:b": "npm run unit --workspaces",
      b: "tape b",
    }),
    "api/package.json": '{ "files": ["unit"],\r\n  "scripts": { "unit": "node --test" } }',
  });
  expect(JSON.parse(file("package.json")).scripts).toMatchObject({ "test:a": "[go-on] tape a", b: "tape b" });
  expect(file("api/package.json")).toBe('{ "files": ["unit"],\r\n  "scripts": { "unit": "[go-on] node --test" } }');
  expect(unwatched).toEqual([]);
});

it("tells a script from the tool that it is named after", async () => {
  const { run, file } = await watch("npm run prettier && npm run jest", {
    "package.json": scripts({ prettier: "prettier -w .", jest: "jest" }),
  });
  expect(run).toBe("npm run prettier && npm run jest");
  expect(file("package.json")).toBe(scripts({ prettier: "prettier --check .", jest: "[go-on] jest --bail=0" }));
});

it("lets a build script format what it has built", async () => {
  const files = { "package.json": scripts({ build: "tsc && prettier --write dist" }) };
  expect((await watch("npm run build", files, "build")).file("package.json")).toBeUndefined();
});

it("gives an early vitest no flags that it would refuse", async () => {
  const files = { "package.json": JSON.stringify({ devDependencies: { vitest: "^0.28.5" } }) };
  expect((await watch("vitest run --coverage", files)).run).toBe("[go-on] vitest run --coverage");
});

it("rewrites only the recipes that make would run, and none where the gate compares files with the commit", async () => {
  const Makefile =
    "GO ?= go\nall: unit\n\t$(MAKE) e2e\nunit:\n\t@$(GO) test \\\n\t  ./...\ne2e:\n\t-pytest\nother:\n\tjest\n";
  expect((await watch("make -j 2", { Makefile })).file("Makefile")).toBe(
    Makefile.replace("@", "@[go-on] ").replace("-pytest", "-[go-on] pytest --maxfail=0"),
  );
  expect((await watch("make && git diff --exit-code", { Makefile })).file("Makefile")).toBeUndefined();
});

describe("a runner that exits with red tests", () => {
  const account = (output, runner = "jest", exitCode = 1) => {
    const step = {
      words: [runner],
      runner: RUNNERS.find(({ name }) => name === runner),
      runsTests: true,
      isIgnored: false,
    };
    const results = [{ step, exitCode, failures: 1 }];
    return accountForSteps({ exitCode: 0, results, failures: 1, unwatched: [], output, scratch: "/r" });
  };

  it("is explained by them", () => {
    expect(account("Tests: 1 failed")).toEqual({ exitCode: 1, ignoredExits: [], unexplained: undefined });
  });

  it.each([
    ['Jest: "global" coverage threshold for lines (90%) not met: 50%', "coverage threshold"],
    ["\u001b[31mERROR: Coverage for lines (50%) does not meet global threshold (90%)", "coverage threshold"],
    ["FAIL Required test coverage of 90% not reached. Total coverage: 50.00%", "coverage threshold"],
    ["Vitest caught 1 unhandled error during the test run.", "outside any test"],
    ["panic: runtime error [recovered]\n\ngoroutine 6 [running]:", "never ran"],
    ["test result: FAILED.\nerror: test failed, to rerun a\nerror: test failed, to rerun b", "without naming"],
  ])("is not when it also prints %s", (output, reason) => {
    expect(account(output).unexplained).toContain(reason);
  });

  it("is not when pytest was interrupted", () => {
    expect(account("", "pytest", 2).unexplained).toContain("exited with 2");
  });
});
