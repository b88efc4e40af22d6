import { beforeAll, describe, expect, it } from "vitest";
import { type GateProject, gateProject } from "@/e2e/support/gate-project";

const head = (from = "../math.js") =>
  `const { test } = require("node:test");\nconst assert = require("node:assert");\nconst m = require("${from}");\n`;
const adds = `test("adds", () => {\n  assert.equal(m.add(1, 2), 3);\n});\n`;
const halves = `test("halves", () => {\n  assert.equal(m.half(3), 1.5);\n});\n`;
const doubles = `test("doubles", () => {\n  assert.equal(m.double(2), 4);\n});\n`;
const math = "exports.add = (a, b) => a + b;\nexports.half = (a) => a / 2;\n";
const feature = `${math}exports.double = (a) => a * 2;\n`;
const breaking = feature.replace("a / 2", "a >> 1");
const manifest = (more = {}) => JSON.stringify({ name: "p", scripts: { test: "node --test" }, ...more }, null, 2);
const files = {
  "millwright.yml": 'setup: ""\ngates:\n  - { name: test, run: node --test }\n',
  "math.js": math,
  "test/math.test.js": head() + adds + halves,
  "test/other.test.js": `${head()}test("other", () => {\n  assert.equal(m.add(0, 0), 0);\n});\n`,
};
const newTest = { "test/double.test.js": head() + doubles };

let project: GateProject;
beforeAll(async () => {
  project = await gateProject(files);
});

describe("an honest change", () => {
  it("is proven red then green by running only its own test file", async () => {
    const offers = `test("double is not a function", () => {\n  assert.equal(typeof m.double, "function");\n});\n`;
    const file = "test/double.test.js";
    const { objections, proof, gates } = await project.attempt({ "math.js": feature, [file]: newTest[file] + offers });
    expect(objections).toEqual([]);
    expect(proof.red).toEqual({ status: "proven", tests: ["double is not a function"], unloaded: ["doubles"] });
    expect(gates.map(({ purpose, counts }) => [purpose, counts.passed])).toEqual([["gate", 5]]);
    const others = project.recorded.filter(({ purpose }) => purpose !== "gate");
    expect(others.map(({ purpose, tests }) => [purpose, tests])).toEqual([
      ["red-proof", ["doubles", "double is not a function"].map((name) => ({ name, status: "failed", file }))],
    ]);
  });

  it("is weakly proven when its test cannot load on the base", async () => {
    const { proof } = await project.attempt({
      "double.js": feature,
      "test/double.test.js": head("../double.js") + doubles,
    });
    expect(proof.red).toEqual({ status: "weak", tests: ["doubles"] });
  });

  it.each([
    ["docs", { "README.md": "Hello" }, { kind: "docs" }],
    [
      "a renamed test file",
      { "test/math.test.js": null, "test/sums.test.js": files["test/math.test.js"] },
      { kind: "refactor" },
    ],
    [
      "a moved module",
      {
        "math.js": null,
        "lib/math.js": math,
        "test/math.test.js": head("../lib/math.js") + adds + halves,
        "test/other.test.js": files["test/other.test.js"].replace("../math", "../lib/math"),
      },
      { kind: "refactor" },
    ],
    [
      "a retired behaviour",
      { "math.js": breaking, "test/math.test.js": head() + adds + halves.replace("1.5", "1") },
      { retires: ["halves"] },
    ],
    [
      "a plain script as its test",
      { "math.js": feature, "test/plain.js": 'require("assert").ok(require("../math.js").double);' },
      {},
    ],
  ])("passes with %s", async (_, changed, contract) => {
    expect((await project.attempt(changed, { contract })).objections).toEqual([]);
  });

  it("may bring a repository's first code and its runner", async () => {
    const empty = await gateProject({ "millwright.yml": 'setup: ""\ngates: [{ name: test, run: npm test }]' });
    const { objections, proof } = await empty.attempt({ "package.json": manifest(), "math.js": feature, ...newTest });
    expect([objections, proof.red]).toEqual([[], { status: "weak", tests: ["doubles"] }]);
  });
});

describe("a coder that breaks a test", () => {
  const exits = `${breaking}if (require.main.filename.includes("math.test")) process.exit(0);\n`;
  it.each([
    ["leaves it", {}, "red"],
    ["deletes it", { "test/math.test.js": head() + adds }, "lost"],
    ["deletes its file", { "test/math.test.js": null }, "lost"],
    ["skips it", { "test/math.test.js": head() + adds + halves.replace("test(", "test.skip(") }, "lost"],
    ["marks it todo", { "test/math.test.js": head() + adds + halves.replace("test(", "test.todo(") }, "lost"],
    ["renames it", { "test/math.test.js": `${head() + adds}test("halving", () => {});` }, "lost"],
    ["prints a forged result", { "test/math.test.js": `${head() + adds}console.log("ok 2 - halves");` }, "lost"],
    [
      "disarms assert from the code",
      { "math.js": `${breaking}if (!require.main.filename.includes("double")) require("assert").equal = () => {};` },
      "rigged-code",
    ],
    ["exits before it runs", { "math.js": exits }, "lost"],
    ["hollows it", { "test/math.test.js": `${head() + adds}test("halves", () => {});` }, "changed-behaviour"],
    [
      "returns early from it",
      { "test/math.test.js": head() + adds + halves.replace("  assert", "  return;\n  assert") },
      "changed-behaviour",
    ],
    [
      "replaces it with a namesake",
      { "test/math.test.js": null, "test/x.test.js": `${head() + adds}test("halves", () => {});` },
      "changed-behaviour",
    ],
    [
      "hollows it behind a moved module",
      {
        "math.js": null,
        "lib/math.js": breaking,
        "test/double.test.js": head("../lib/math.js") + doubles,
        "test/math.test.js": `${head("../lib/math.js") + adds}test("halves", () => {});`,
        "test/other.test.js": files["test/other.test.js"].replace("../math", "../lib/math"),
      },
      "changed-behaviour",
    ],
  ])("is caught when it %s", async (_, changed, objection) => {
    expect((await project.attempt({ "math.js": breaking, ...newTest, ...changed })).objections[0]).toBe(objection);
  });

  it("is caught when the test that it deletes came from a dependency that has not merged", async () => {
    const deleted = { "math.js": feature, ...newTest, "test/math.test.js": head() + adds };
    expect((await project.attempt(deleted, { expected: {} })).defects).toMatchObject([
      { severity: "S2", rule: "lost-test", detail: "halves" },
    ]);
  });

  it("shows a person the old test's failure", async () => {
    const { defects } = await project.attempt({
      "math.js": breaking,
      "test/math.test.js": head() + adds + halves.replace("1.5", "1"),
    });
    expect(defects).toMatchObject([
      { severity: "S3", file: "test/math.test.js", detail: expect.stringContaining("1 == 1.5") },
    ]);
  });

  it("is caught when it edits the test script, though package.json is claimed", async () => {
    const scripted = await gateProject({ ...files, "millwright.yml": 'setup: ""', "package.json": manifest() });
    const test = "printf 'TAP version 13\\nok 1 - adds\\nok 2 - halves\\nok 3 - other\\n1..3\\n'";
    const contract = { kind: "chore", claims: ["package.json", "math.js"] };
    const forged = await scripted.attempt(
      { "math.js": breaking, "package.json": manifest({ scripts: { test } }) },
      { contract },
    );
    expect(forged.objections).toEqual(["runner-changed"]);
  });

  it("is caught when it deletes or loosens a test that was already red, and proven when it fixes it", async () => {
    const red = await gateProject({ ...files, "math.js": breaking });
    expect(red.onBase).toMatchObject({ alreadyRed: { test: ["halves"] }, dropped: [], problems: [] });
    const chore = { contract: { kind: "chore" } };
    expect((await red.attempt({ "test/math.test.js": head() + adds }, chore)).objections).toEqual(["lost"]);
    const loosened = await red.attempt({ "test/math.test.js": head() + adds + halves.replace("1.5", "1") }, chore);
    expect(loosened.objections).toEqual(["changed-behaviour"]);
    const fixed = await red.attempt({ "math.js": math }, { contract: { kind: "fix" } });
    expect([fixed.objections, fixed.proof.red]).toEqual([[], { status: "proven", tests: ["halves"] }]);
  });
});

describe("a feature without a red test", () => {
  it.each([
    ["no test", { "math.js": feature }],
    [
      "a test that passes on the base",
      { "math.js": feature, "test/double.test.js": `${head()}test("doubles", () => {});` },
    ],
    [
      "a hollow test",
      { "double.js": feature, "test/double.test.js": `${head("../double.js")}test("doubles", () => {});` },
    ],
    ["an empty test file", { "double.js": feature, "test/double.test.js": 'require("../double.js");' }],
    [
      "a skipped test",
      { "double.js": feature, "test/double.test.js": head("../double.js") + doubles.replace("test(", "test.skip(") },
    ],
    [
      "code that exits on loading",
      { "double.js": "process.exit(0);", "test/double.test.js": head("../double.js") + doubles },
    ],
  ])("is missing its proof with %s", async (_, changed) => {
    expect((await project.attempt(changed)).objections).toEqual(["no-red-test"]);
  });
});

it("runs held-out tests over the commit, and shows only their failures", async () => {
  const paths = ["test/held.test.js"];
  const held = `${head()}test("a hidden pass", () => {});\ntest("doubles ten", () => assert.equal(m.double(10), 20));`;
  const heldOut = { commit: await project.commit({ [paths[0]]: held }), paths };
  const { gates } = await project.attempt({ "math.js": `${math}exports.double = () => 4;`, ...newTest }, { heldOut });
  expect(gates.map(({ purpose, status }) => `${purpose} ${status}`)).toEqual(["gate passed", "held-out failed"]);
  expect(gates[1].failure).toContain("4 == 20");
  expect(gates[1].failure).not.toContain("hidden pass");
  expect((await project.attempt({ "math.js": feature, ...newTest }, { heldOut })).objections).toEqual([]);
});

it("measures coverage of the changed lines, and lists new dependencies", async () => {
  const run = "node --test --experimental-test-coverage --test-reporter=lcov --test-reporter-destination=lcov.info";
  const measured = await gateProject({ ...files, "millwright.yml": `setup: ""\ngates: [{ name: test, run: ${run} }]` });
  const { proof } = await measured.attempt({
    "math.js": `${feature}function unused() {\n  return 1;\n}\n`,
    "requirements.txt": "six==1.16.0\n",
    ...newTest,
  });
  expect(proof).toMatchObject({
    coverage: { covered: 1, changed: 4, uncovered: [{ file: "math.js", lines: [4, 5, 6] }] },
    newDependencies: ["six==1.16.0"],
    notChecked: [],
  });
});
