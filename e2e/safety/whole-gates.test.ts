import { describe, expect, it } from "vitest";
import { gateProject } from "../support/gate-project";
import { testFile } from "../support/node-project";

const project = (gates, files = {}, more = {}) =>
  gateProject({ "millwright.yml": JSON.stringify({ setup: "", gates, ...more }), ...files });
const gatesOf = (commands, more = {}) => Object.entries(commands).map(([name, run]) => ({ name, run, ...more }));
const byGate = (results, field = "status") => Object.fromEntries(results.map((result) => [result.gate, result[field]]));
const forEach = (commands, value) => Object.fromEntries(Object.keys(commands).map((name) => [name, value]));
const problemsOf = ({ onBase }) => byGate(onBase.problems, "message");

/** A host on which each workspace holds its number, from 1, in /tmp/run. */
function numbered(host) {
  let opened = 0;
  const open = async (...args) => {
    const workspace = await host.open(...args);
    await workspace.writeFile("/tmp/run", String(++opened));
    return workspace;
  };
  return { ...host, open };
}

describe("a gate that is run twice", () => {
  it("is red when another test fails each time, and green only if one whole run is", async () => {
    const suite = (broken) => ({
      "order.test.js": `const run = require("fs").readFileSync("/tmp/run", "utf8");\n${["1", "2"].map((name) => testFile(`case ${name}`, `!(${broken} && run === "${name}")`)).join("")}`,
    });
    const { tree, host } = await project(gatesOf({ test: "node --test" }), {
      "order.test.js": testFile("case 1", "true") + testFile("case 2", "true"),
    });
    expect(await tree(suite("true"), { host: numbered(host) })).toMatchObject([{ status: "failed", flakyTests: [] }]);
    expect(await tree(suite('run === "1"'), { host: numbered(host) })).toMatchObject([
      { status: "passed", flakyTests: ["case 1"] },
    ]);
  });
});

describe("with one unit test already red", () => {
  const files = {
    "unit/a.test.js": testFile("old fault", "false") + testFile("adds", "true"),
    "integration/b.test.js": testFile("joins", 'require("../value.js") > 0'),
    "value.js": "module.exports = 1;\n",
    "lint.sh": '! grep -q untidy "$(dirname "$0")/value.js"\n',
  };

  it("every later part still runs, however the parts are joined", async () => {
    const both = ["node --test unit", "node --test integration"];
    const commands = {
      "test and": both.join(" && "),
      "test errexit": `set -e\n${both.join("\n")}`,
      "test hooks": "npm test",
      "test file": "sh all.sh",
      "test make": "make test",
    };
    const { tree, onBase } = await project(gatesOf(commands), {
      ...files,
      "package.json": JSON.stringify({ scripts: { test: both[0], posttest: both[1] } }),
      "all.sh": `#!/bin/sh\nset -e\ncd "$(dirname "$0")"\n${both.join("\n")}\n`,
      Makefile: `NODE = node\ntest: quick\n\t@$(NODE) --test integration\nquick:\n\t${both[0]}\n`,
    });
    expect([onBase.problems, onBase.alreadyRed]).toEqual([[], forEach(commands, ["old fault"])]);
    expect(byGate(await tree({ "value.js": "module.exports = 2;\n" }), "counts")).toEqual(
      forEach(commands, { passed: 2, failed: 1, skipped: 0 }),
    );
    expect(byGate(await tree({ "value.js": "module.exports = 0;\n" }), "failedTests")).toEqual(
      forEach(commands, ["joins"]),
    );
  });

  it("nothing else that fails hides behind it", async () => {
    const commands = {
      "test then lint": "node --test unit && sh lint.sh",
      "lint then test": "sh lint.sh; node --test unit",
      "test then script": "node --test unit && node plain-test.js",
    };
    const { tree, onBase } = await project(gatesOf(commands), {
      ...files,
      "plain-test.js": 'require("./value.js");\n',
    });
    expect(onBase.problems).toEqual([]);
    expect(byGate(await tree({ "value.js": "untidy;\n" }))).toEqual(forEach(commands, "failed"));
  });

  it("it excuses no error outside the tests, no crash and no other test of its name", async () => {
    const { tree } = await project(gatesOf({ test: "node --test unit" }), files);
    const statusOf = async (changed) => (await tree(changed))[0].status;
    const late = testFile("starts a timer", "setTimeout(() => { throw new Error('late'); })");
    expect(await statusOf({ "unit/a.test.js": files["unit/a.test.js"] + late })).toBe("failed");
    const crash = 'require("node:test")("crashes", () => new Promise(() => setTimeout(process.abort, 200)));\n';
    expect(await statusOf({ "unit/a.test.js": files["unit/a.test.js"] + crash })).toBe("failed");
    const mended = files["unit/a.test.js"].replace("false", "true");
    expect(await statusOf({ "unit/a.test.js": mended, "unit/c.test.js": testFile("old fault", "false") })).toBe(
      "failed",
    );
    expect(await statusOf({ "unit/c.test.js": testFile("old fault", "true") })).toBe("passed");
  });

  it("a person is told on the base where it cannot be known that every part ran", async () => {
    const hidden = await project(gatesOf({ test: "sh -c 'node --test unit && node --test integration'" }), files);
    expect(hidden.onBase.alreadyRed).toEqual({});
    expect(problemsOf(hidden).test).toContain("no telling whether `sh -c");
  });
});

it("counts an exit code that the command drops, unless that step failed on the base too", async () => {
  const commands = {
    semicolon: "node check.js; echo done",
    pipe: "node check.js | tee log.txt",
    or: "node check.js || true",
  };
  const tidy = "node absent.js || true; rm absent; node -e 0";
  const { tree, onBase } = await project(gatesOf({ ...commands, tidy }), { "check.js": "" });
  expect(onBase.problems).toEqual([]);
  expect(byGate(await tree({ "check.js": "process.exit(3);" }))).toEqual({
    ...forEach(commands, "failed"),
    tidy: "passed",
  });
});

describe("a shell script that tests a program", () => {
  const files = { "cli.js": 'console.log("hi"); process.exitCode = Number(process.argv[2] ?? 0);' };

  it("sees the program's own exit code and output", async () => {
    const { tree } = await project(gatesOf({ test: "bash cases.sh && make test" }), {
      ...files,
      "cases.sh": "node cli.js\n",
      Makefile: "test:\n\t-node cli.js 2\n",
    });
    const cases = [
      "node cli.js 2; [ $? = 2 ] || exit 1",
      "code=0; node cli.js 3 || code=$?; [ $code = 3 ] || exit 1",
      "node cli.js 4 && { echo wrong; exit 1; }",
      "node cli.js 5 | grep -q hi || exit 1",
      'for n in 1 2; do node cli.js; done > /tmp/out; WANTED=hi; WANTED+=hi; [ "$(tr -d "\\n" < /tmp/out)" = $WANTED ]',
    ];
    expect(await tree({ "cases.sh": cases.join("\n") })).toMatchObject([{ status: "passed" }]);
  });

  it("is red on the base where the shell would have made it so", async () => {
    const commands = {
      "test or exit": "npm test || { echo red; exit 1; }",
      "test pipefail": "set -o pipefail; npm test | tee /tmp/log",
      "test errexit": "bash -e cases.sh",
    };
    const { onBase } = await project(gatesOf(commands), {
      ...files,
      "cases.sh": "node cli.js 1\nnode cli.js\n",
      "package.json": JSON.stringify({ scripts: { test: "node cli.js 1" } }),
    });
    expect(byGate(onBase.problems, "kind")).toEqual(forEach(commands, "red"));
  });
});

describe("a gate that writes to its checkout", () => {
  const mend = "sed -i s/untidy/tidy/ a.js README.md";

  it("does not pass on source that it, or `prepare`, has mended", async () => {
    const files = { "a.js": "tidy\n", "README.md": "tidy\n" };
    const gate = await project(gatesOf({ lint: `${mend} && ! grep untidy a.js README.md` }), files);
    for (const path of Object.keys(files)) {
      expect(await gate.tree({ [path]: "untidy\n" })).toMatchObject([
        { status: "failed", summary: expect.stringMatching(`rewrote tracked source.*${path}`) },
      ]);
    }
    const prepared = await project(gatesOf({ lint: "! grep untidy a.js" }), files, { prepare: mend });
    expect((await prepared.tree({ "a.js": "untidy\n" }))[0].summary).toContain("`prepare` rewrote tracked source");
  });

  it("passes when it only writes reports and scratch files, or `prepare` stamps a file on every checkout", async () => {
    const { tree, onBase } = await project(
      gatesOf({ test: "date +%N | tee STATUS.md scratch.js; ls > docs/report.txt; node --test" }),
      { "STATUS.md": "", "docs/report.txt": "", "stamp.js": "", "a.test.js": testFile("a", "true") },
      { prepare: "date +//%N > stamp.js" },
    );
    expect(onBase.problems).toEqual([]);
    expect(await tree({ "b.js": "" })).toMatchObject([{ status: "passed" }]);
  });

  it("runs ruff in its checking mode, whatever its settings say", async () => {
    const { tree, onBase } = await gateProject({
      "pyproject.toml": "[tool.ruff]\nfix = true\n",
      "millwright.yml": "setup: pip install ruff\ngates: [{ name: lint, run: ruff check . }]\n",
      "calc.py": "ONE = 1\n",
    });
    expect(onBase.problems).toEqual([]);
    expect(await tree({ "calc.py": "import os\n\nONE = 1\n" })).toMatchObject([
      { status: "failed", failure: expect.stringContaining("F401") },
    ]);
  });
});

it("keeps track of tests whose names hold the time, or an id of their own", async () => {
  const named = (name, passes) => `require("node:test")(${name}, () => require("node:assert").ok(${passes}));\n`;
  const steady = named('"ran at " + Date.now()', true) + named('"red at " + new Date().toISOString()', false);
  const { tree } = await project(gatesOf({ test: "node --test" }), {
    "a.test.js": steady + named('"user " + require("crypto").randomUUID()', true),
  });
  expect(await tree({ "b.js": "" })).toMatchObject([{ status: "passed" }]);
  expect((await tree({ "a.test.js": steady }))[0].lostTests).toEqual([expect.stringContaining("user ")]);
});
