import { expect, it } from "vitest";
import { findRunners } from "@/server/core/gates/commands/find-runners";
import { prepareCommand } from "@/server/core/gates/commands/prepare-command";
import { watchSteps } from "@/server/core/gates/commands/watch-steps";
import { readTap } from "@/server/core/gates/reports/read-tap";
import { readAvaTap } from "./read-ava-tap";
import { readBunJunit } from "./read-bun-junit";
import { readJestJson } from "./read-jest-json";

const outcomes = ({ tests }) => tests.map(({ name, status }) => `${name}: ${status}`);

it.each([
  ["jest --watchAll -w 2", /jest --bail=0 -w 2 --forceExit --json/],
  ["react-scripts test --watch", /react-scripts test --bail=0 --forceExit --json/],
  ["vitest watch -w src", /vitest --bail=0 \S+ src --reporter/],
  ["cross-env A=1 mocha -w test", /mocha --no-bail test --reporter/],
  ["c8 ava --watch --fail-fast", /c8 ava --no-fail-fast --tap$/],
  ["bun test --watch --bail=1", /bun test --reporter=junit/],
  ["tsx --test --watch a.ts", /tsx --test-reporter=tap --test a.ts$/],
])("runs %s once, and to its end", async (test, expected) => {
  const manifest = JSON.stringify({ scripts: { test } });
  const command = findRunners({ name: "test", run: "bun run test" }, manifest);
  const files = { read: async () => manifest, list: async () => ["package.json"] };
  const watched = await watchSteps({
    command,
    prepared: prepareCommand({ command, scratch: "/r" }),
    files,
    scratch: "/r",
  });
  expect(JSON.parse(watched.files["package.json"]).scripts.test).toMatch(expected);
});

it("names AVA's tests without their files, and blames a file for the error that ended it", () => {
  const text = `TAP version 13
ok 1 - unit › one › adds
not ok 2 - one › later # TODO
not ok 3 - one › subtracts
  ---
    name: AssertionError
  ...
not ok 4 - Error: Cannot find module
  ---
    name: Error
  ...
not ok 5 - test/two.js exited with a non-zero exit code: 1
`;
  const report = readAvaTap(`${text}\n1..3\n`);
  expect(outcomes(report)).toEqual([
    "adds: passed",
    "later: skipped",
    "subtracts: failed",
    "(file) test/two.js: failed",
  ]);
  expect([report.problem, report.tests[3].detail]).toEqual([null, expect.stringContaining("Cannot find module")]);
  expect(readAvaTap(text).problem).toContain("cut short");
});

it("names a jest test whose title is no text", () => {
  const assertionResults = [{ ancestorTitles: [1], title: [2, 3], status: "passed" }];
  const text = JSON.stringify({ testResults: [{ name: "a.js", assertionResults }] });
  expect(outcomes(readJestJson(text, "/w"))).toEqual(["1 > [2,3]: passed"]);
});

it("names Bun's tests from the outermost suite in", () => {
  const report = readBunJunit(
    `<testsuites><testsuite name="a.test.ts"><testsuite name="math"><testcase name="adds" classname="small &gt; math"/></testsuite></testsuite>
    <testsuite name="b.test.ts"><testcase name="(unhandled error)" classname=""><failure message="no"/></testcase></testsuite></testsuites>`,
    "/w",
  );
  expect(outcomes(report)).toEqual(["math > small > adds: passed", "(file) b.test.ts: failed"]);
});

it("names node-tap's tests, and not its assertions", () => {
  const text = `TAP version 14
        ok 1 - should be equal
        not ok 2 - should be truthy
        1..2
    not ok 1 - adds # time=3ms
    ok 2 - at the top
    1..2
not ok 1 - test/a.js # time=9ms
1..1`;
  const report = readTap(text, "/w");
  expect([outcomes(report), report.tests[0].detail]).toEqual([["adds: failed"], expect.stringContaining("truthy")]);
});
