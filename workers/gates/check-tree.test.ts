import { describe, expect, it } from "vitest";
import { gateProject } from "@/e2e/support/gate-project";
import { checkTree, redChecksOn } from "./check-tree";

const project = (gates, files = {}) =>
  gateProject({ "millwright.yml": JSON.stringify({ setup: "", gates }), ...files });
const tap = (...points) =>
  `TAP version 13\n${points.map((point, at) => point.replace("ok", `ok ${at + 1} -`)).join("\n")}\n1..${points.length}\n`;
const script = [{ name: "test", run: "sh run.sh", report: "tap" }];
const prints = (text, code = 0) => ({ "run.sh": `cat <<'END'\n${text}\nEND\nexit ${code}` });

describe("the base", () => {
  it("names what keeps the gates from judging anything", async () => {
    const { onBase } = await project([
      { name: "absent", run: "no-such-runner" },
      { name: "empty", run: "node --test" },
      { name: "lint", run: "echo untidy; exit 1" },
      { name: "slow", run: "sleep 60", timeout: "1s" },
      { name: "fine", run: "true" },
    ]);
    expect(onBase.problems.map(({ gate, kind }) => `${gate} ${kind}`)).toEqual([
      "absent cannot-run",
      "empty no-tests",
      "lint red",
      "slow cannot-run",
    ]);
    expect(onBase.problems[2].message).toContain("untidy");
  });

  it("drops a proposed lint gate that is red", async () => {
    const { onBase } = await gateProject({
      "millwright.yml": 'setup: ""',
      "package.json": JSON.stringify({ scripts: { lint: "exit 1" } }),
    });
    expect(onBase).toMatchObject({ dropped: [{ gate: "lint" }], problems: [] });
  });

  it("keeps a lint gate whose errors it can read, and fails it only on new ones, in any of its steps", async () => {
    const { onBase, tree, host, commit } = await gateProject({
      "millwright.yml": 'setup: ""',
      "package.json": JSON.stringify({ scripts: { lint: "node find.js TODO && node find.js FIXME" } }),
      "find.js": `const lines = require("fs").readFileSync("a.txt", "utf8").split("\\n");
        if (lines.includes("crash")) process.exit(2);
        for (const [at, line] of lines.entries())
          if (line === process.argv[2]) console.error(\`a.txt:\${at + 1}:1: a \${line} is left\`), process.exitCode = 1;`,
      "a.txt": "TODO\n",
    });
    const errors = [{ file: "a.txt", messages: ["a TODO is left"] }];
    expect(onBase).toMatchObject({ redChecks: [{ gate: "lint", errors }], dropped: [], problems: [] });
    const lint = async (text) => (await tree({ "a.txt": text }))[0];
    expect(await lint("moved\nTODO\n")).toMatchObject({
      status: "passed",
      summary: expect.stringContaining("No new errors"),
    });
    expect(await lint("TODO\nFIXME\n")).toMatchObject({
      status: "failed",
      summary: "1 new error: a.txt:2:1 a FIXME is left",
      failure: expect.not.stringContaining("TODO"),
    });
    expect(await lint("crash\n")).toMatchObject({ status: "failed" });

    // The target branch gains an error. Its run is kept, and excuses that error only in a tree that holds the commit.
    const later = { "a.txt": "FIXME\n" };
    const redChecks = await redChecksOn(host, await commit(later), onBase.redChecks);
    expect(await tree(later, { onBase: { redChecks } })).toMatchObject([{ status: "passed", cached: true }]);
    expect(await tree(later)).toMatchObject([{ status: "failed" }]);
  });

  it("reports a failing set-up once, with its output", async () => {
    const { onBase } = await gateProject({
      "millwright.yml":
        "setup: echo no such package; exit 3\ngates: [{ name: a, run: 'true' }, { name: b, run: 'true' }]",
    });
    expect(onBase.problems).toMatchObject([
      { gate: null, kind: "cannot-run", message: expect.stringContaining("no such package") },
    ]);
  });
});

describe("a report", () => {
  it("must be whole, and agree with the exit code", async () => {
    const { tree } = await project(script, prints(tap("ok a")));
    const summaries = [];
    for (const files of [
      prints("TAP version 13\nok 1 - a"),
      prints("ok 1 - a\n1..2"),
      prints("ok 1 - a\nBail out! no database\n1..1"),
      prints("all good"),
      prints(tap("ok a"), 1),
      prints(tap("not ok a"), 0),
      { "run.sh": "echo 1..1; echo ok 1 - a; head -c 34000000 /dev/zero | tr '\\0' '\\n'" },
    ]) {
      const [{ status, summary }] = await tree(files);
      summaries.push(`${status}: ${summary}`);
    }
    expect(summaries).toEqual([
      "error: The test report has no plan line such as 1..5, so it may be cut short.",
      "error: The test report plans 2 tests but holds 1.",
      "error: The test report ends early: Bail out! no database.",
      "error: The test report is missing.",
      "failed: Exit code 1, which no failing test explains.",
      "failed: 1 test failed: a",
      "error: The test report is over 32 MB or 2000 files.",
    ]);
  });

  it("is deleted before the gate runs, so a committed one counts for nothing", async () => {
    const xml = '<testsuite><testcase name="a"/></testsuite>';
    const writes = (text) => ({ "app/run.sh": `mkdir -p "my out"; echo '${text}' > "my out/r.xml"` });
    const { tree, expected } = await project(
      [{ name: "test", run: "sh run.sh", cwd: "app", report: "my out/*.xml" }],
      writes(xml),
    );
    expect(expected).toEqual({ test: ["a"] });
    expect(await tree({ "app/run.sh": "true", "app/my out/r.xml": xml })).toMatchObject([
      { status: "error", summary: "The test report is missing." },
    ]);
    expect((await tree(writes("<testsuite><testcase")))[0].summary).toContain("is not valid XML");
  });
});

it("keeps a pass by tree, judges it anew each time, and never keeps a red", async () => {
  const { tree, host, commit } = await project(script, prints(tap("ok a")));
  expect(await tree({})).toMatchObject([{ status: "passed", cached: true }]);
  expect(await tree({}, { fresh: ["test"] })).toMatchObject([{ status: "passed", cached: false }]);
  expect(await tree({}, { expected: { test: ["a", "a"] } })).toMatchObject([{ status: "failed", lostTests: ["a"] }]);
  for (const _ of [1, 2])
    expect(await tree(prints(tap("not ok a"), 1))).toMatchObject([{ status: "failed", cached: false }]);
  const check = {
    host,
    commit: await commit({ new: "file" }),
    changes: [],
    expected: {},
    alreadyRed: {},
    quarantined: [],
    retires: [],
  };
  const atOnce = await Promise.all([checkTree(check), checkTree(check)]);
  expect(atOnce.map(([{ cached }]) => cached).sort()).toEqual([false, true]);
});

it("runs a red gate once more, and names what passes then as flaky", async () => {
  const flaky = `test -e /tmp/first && { printf '1..1\\nnot ok 1 - a\\n'; exit 1; }; printf '1..1\\nok 1 - a\\n'`;
  const { tree, host } = await project(script, { "run.sh": flaky });
  let opened = 0;
  const open = async (...args) => {
    const workspace = await host.open(...args);
    if (opened++ === 0) await workspace.writeFile("/tmp/first", "");
    return workspace;
  };
  expect(await tree({ other: "" }, { host: { ...host, open } })).toMatchObject([
    { status: "passed", flakyTests: ["a"], summary: "1 test passed; flaky: a" },
  ]);
});

it("skips a gate whose paths an attempt does not touch", async () => {
  const { tree, attempt } = await project([{ name: "api", run: "true", paths: ["api"] }]);
  const statusOf = async (files) => (await attempt(files)).gates[0].status;
  expect(await statusOf({ "web/a.js": "1" })).toBe("skipped");
  expect(await statusOf({ "api/a.js": "1" })).toBe("passed");
  expect((await tree({ "web/a.js": "1" }))[0].status).toBe("passed");
});

it("loads each changed module, and runs declared examples", async () => {
  const examples = [{ run: "node hello.js", output: "hello" }];
  const { tree, baseResults } = await project(
    [
      { name: "load", kind: "load" },
      { name: "examples", kind: "examples", examples },
    ],
    { "hello.js": 'console.log("hello")' },
  );
  expect(Object.fromEntries(baseResults.map(({ gate, status }) => [gate, status]))).toEqual({
    load: "skipped",
    examples: "passed",
  });
  const [load, example] = await tree({
    "hello.js": 'console.log("bye")',
    "bad.mjs": 'import "./absent.js"',
    "pkg/__init__.py": "",
    "pkg/good.py": "from . import __name__",
    "pkg/bad.py": "import absent",
  });
  expect(load.failedTests.sort()).toEqual(["loads bad.mjs", "loads pkg/bad.py"]);
  expect(example.failure).toContain("Expected:\nhello\nPrinted:\nbye");
});

it("opens pages in Chromium, fails on a page error, and keeps screenshots", async () => {
  const serve = `require("http").createServer((request, response) => {
    response.setHeader("content-type", "text/html");
    if (request.url === "/gone") response.statusCode = 404;
    response.end(request.url === "/bad" ? "<script>missing()</script>" : "<h1>Hello</h1>");
  }).listen(3000);`;
  const gate = {
    name: "pages",
    kind: "browser",
    run: "node serve.js",
    url: "http://localhost:3000",
    pages: ["/", "/bad", "/gone"],
  };
  const { baseResults } = await project([gate], { "serve.js": serve });
  const [{ failedTests, failure, screenshots }] = baseResults;
  expect(failedTests, failure).toEqual(["opens /bad", "opens /gone"]);
  expect(failure).toContain("missing is not defined");
  expect(screenshots.map(({ name, base64 }) => `${name} ${atob(base64).slice(1, 4)}`)).toEqual([
    "/ PNG",
    "/bad PNG",
    "/gone PNG",
  ]);
});
