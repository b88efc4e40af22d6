import { expect, it } from "vitest";
import { findRunners } from "./find-runners";
import { prepareCommand } from "./prepare-command";

function prepare(run, { scripts = {}, only = undefined, report = undefined } = {}) {
  const command = findRunners({ name: "test", run, report }, JSON.stringify({ scripts }));
  const prepared = prepareCommand({ command, only, scratch: "/r" });
  return { ...prepared, scripts: JSON.parse(prepared.files["package.json"] ?? "{}").scripts };
}

it.each([
  [
    "node --import tsx --test 'test/*.ts' 2>&1",
    ["test/a b.ts", "e2e/c.ts"],
    "node --test-reporter=tap --import tsx --test './test/a b.ts' 2>&1",
  ],
  ["nyc tape 'test/**/*.js' | tap-spec && echo done", ["test/a.js"], "nyc tape ./test/a.js && echo done"],
  ["cd api && go test -race -run Test ./...", ["api/x/a_test.go", "b_test.go"], "go test -json -race -run Test ./x/"],
  ["cargo test -q -- --nocapture", ["tests/a.rs"], "cargo test --test a --"],
  ["node --test unit; node --test e2e", ["e2e/a.js"], "true; node --test-reporter=tap --test ./e2e/a.js"],
  ["echo jest", undefined, "echo jest"],
])("narrows and names %s", (run, only, prepared) => {
  expect(prepare(run, { only }).run).toBe(prepared);
});

it("rewrites the package script that starts the runner, with the arguments passed to it", () => {
  const scripts = { pretest: "tsc", test: "npm run unit", unit: "node --test" };
  expect(prepare("npm run unit -- --test-reporter=spec", { scripts, only: ["a.test.js"] })).toMatchObject({
    run: "npm run unit --",
    scripts: {
      ...scripts,
      unit: "node --test-reporter=tap --test-reporter-destination=/r-0 --test-reporter-destination=stdout --test --test-reporter=spec ./a.test.js",
    },
    sources: [{ format: "tap", path: "/r-0" }],
  });
});

it("leaves reporting alone where a JUnit path is declared, and survives scripts that call themselves", () => {
  expect(prepare("pytest --junitxml=o.xml", { report: "o.xml" })).toMatchObject({
    run: "pytest --junitxml=o.xml",
    sources: [{ path: "o.xml" }],
  });
  expect(prepare("npm test", { scripts: { test: "npm test" } }).guessing).toBe(true);
});
