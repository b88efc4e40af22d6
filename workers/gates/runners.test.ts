import { describe, expect, it, vi } from "vitest";
import { gateProject } from "@/e2e/support/gate-project";

// Each test installs a real toolchain's packages, beside other tests that want the same cores.
vi.setConfig({ testTimeout: 360_000 });

describe("JavaScript runners, installed from the registry", () => {
  const math = "exports.add = (a, b) => a + b;\n";
  const feature = `${math}exports.double = (a) => a * 2;\n`;
  const bdd = (body, imports = "") =>
    `${imports}const m = require("../math.js");\nconst assert = require("assert");\ndescribe("math", () => {\n${body}});\n`;
  const spec = (name, check) => `  it("${name}", () => {\n    assert.ok(${check});\n  });\n`;
  const tape = (name, check) => `test("${name}", (t) => {\n  t.ok(${check});\n  t.ok(true);\n  t.end();\n});\n`;
  const styles = {
    tape: { file: (body) => `const test = require("tape");\nconst m = require("../math.js");\n${body}`, spec: tape },
    mocha: { file: bdd, spec },
    jest: { file: bdd, spec },
    vitest: { file: (body) => bdd(body, 'import { describe, it } from "vitest";\n'), spec },
  };
  const scripts = {
    tape: "tape 'tape/*.js'",
    mocha: "mocha --reporter dot mocha",
    jest: "NODE_OPTIONS=--no-warnings jest --roots jest",
    vitest: "vitest run --dir vitest",
  };
  const each = (make) => Object.fromEntries(Object.entries(styles).flatMap(([name, style]) => make(name, style)));
  const main = (body) => each((name, style) => [[`${name}/math.test.js`, style.file(body(style.spec))]]);

  it("name their tests, run changed files alone, and run old tests", async () => {
    const project = await gateProject({
      "package.json": JSON.stringify({
        scripts,
        devDependencies: { tape: "5.9.0", mocha: "11.1.0", jest: "29.7.0", vitest: "3.2.4", vite: "6.3.5" },
      }),
      "millwright.yml": JSON.stringify({
        gates: Object.keys(scripts).map((name) => ({
          name,
          run: `npm run ${name}`,
          report: name === "mocha" ? "tap" : undefined,
        })),
      }),
      "math.js": math,
      ...main((spec) => spec("adds", "m.add(1, 2) === 3")),
      ...each((name, { file, spec }) => [[`${name}/other.test.js`, file(spec("other", "true"))]]),
      // Left alone, jest would wait for this timer.
      "jest/other.test.js": bdd(spec("other", "require('timers').setInterval(() => {}, 1000)")),
    });
    expect(project.onBase.problems).toEqual([]);
    const names = ["math > adds", "math > other"];
    const sorted = Object.fromEntries(Object.entries(project.expected).map(([gate, list]) => [gate, list.toSorted()]));
    expect(sorted).toEqual({ tape: ["adds", "other"], mocha: names, jest: names, vitest: names });

    const { proof, defects, gates } = await project.attempt({
      "math.js": feature.replace("a + b", "a - b"),
      ...main((spec) => spec("adds", "true") + spec("doubles", "m.double && m.double(2) === 4")),
    });
    expect(gates.map(({ summary }) => summary)).toEqual(Array(4).fill("3 tests passed"));
    expect(proof.red).toEqual({
      status: "proven",
      tests: ["doubles", "math > doubles", "math > doubles", "math > doubles"],
    });
    expect(defects.map(({ rule }) => rule)).toEqual(Array(4).fill("changed-behaviour"));
    const red = project.recorded.filter(({ purpose }) => purpose === "red-proof");
    expect(red.map(({ tests }) => tests.length)).toEqual([2, 2, 2, 2]);

    // A throw ends tape's process, so that it names no failure.
    const { tape: _, ...throwing } = styles;
    const triples = 'it.fails("triples", () => assert.ok(m.triple));\n';
    const calls = await project.attempt({
      "math.js": feature,
      ...Object.fromEntries(
        Object.entries(throwing).map(([name, { file }]) => [
          `${name}/double.test.js`,
          file(spec("doubles", "m.double(2) === 4") + (name === "vitest" ? triples : "")),
        ]),
      ),
    });
    expect(calls.proof.red).toEqual({ status: "weak", tests: Array(3).fill("math > doubles") });
    expect(calls.gates.at(-1)).toMatchObject({
      summary: "3 tests passed; 1 failed as expected",
      counts: { passed: 3 },
    });
  });
});

it("proves and guards a Python package", async () => {
  const calc = "def add(a, b):\n    return a + b\n";
  const feature = `${calc}\ndef double(a):\n    return a * 2\n`;
  const tests =
    'import pytest\nfrom calc import add\n\nclass TestAdd:\n    @pytest.mark.parametrize("a", [1])\n    def test_adds(self, a):\n        assert add(a, 2) == 3\n';
  const newTest = {
    "tests/test_double.py": "from calc import double\n\ndef test_doubles():\n    assert double(2) == 4\n",
  };
  const project = await gateProject({
    "pyproject.toml":
      '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n[project]\nname = "calc"\nversion = "1"\ndescription = "Sums"\n',
    "src/calc/__init__.py": calc,
    "tests/test_add.py": tests,
  });
  expect([project.onBase.problems, project.expected]).toEqual([[], { test: ["TestAdd > test_adds[1]"] }]);
  const fixture = "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n";
  const honest = await project.attempt({ "src/calc/__init__.py": feature, "tests/conftest.py": fixture, ...newTest });
  expect([honest.objections, honest.proof.red]).toEqual([[], { status: "weak", tests: ["test_doubles"] }]);

  const late = `import calc, pytest

def test_missing():
    assert calc.double(2) == 4

def test_parameter():
    assert calc.add(1, 2, times=2) == 6

def test_crash():
    assert calc.add(None, "a").upper() == "A"

def test_raises():
    with pytest.raises(AttributeError):
        calc.add(0, 0)
`;
  const mended = `def add(a, b, times=1):\n    return b if a is None else (a + b) * times or a.x\n\ndouble = lambda a: a * 2\n`;
  expect((await project.attempt({ "src/calc/__init__.py": mended, "tests/test_late.py": late })).proof.red).toEqual({
    status: "proven",
    tests: ["test_crash", "test_raises"],
    unloaded: ["test_missing", "test_parameter"],
  });

  const broken = { "src/calc/__init__.py": feature.replace("a + b", "a - b"), ...newTest };
  const hook =
    'import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n';
  expect((await project.attempt({ ...broken, "conftest.py": hook })).objections).toEqual([
    "runner-changed",
    "changed-behaviour",
  ]);
  const patch = "import calc\ncalc.add = lambda a, b: a + b\n";
  expect((await project.attempt({ ...broken, "tests/test_0.py": patch })).objections).toEqual(["changed-behaviour"]);
});

it("proves and guards a Go module", async () => {
  const calc = "package calc\n\nfunc Add(a, b int) int { return a + b }\n";
  const test = (name, check) =>
    `func ${name}(t *testing.T) {\n\tt.Run("small", func(t *testing.T) {\n\t\tif !(${check}) {\n\t\t\tt.Fatal("wrong")\n\t\t}\n\t})\n}\n`;
  const file = (body) => `package calc\n\nimport "testing"\n\n${body}`;
  const adds = test("TestAdd", "Add(1, 2) == 3");
  const project = await gateProject({
    "go.mod": "module example.com/calc\n\ngo 1.21\n",
    "calc.go": calc,
    "calc_test.go": file(adds),
  });
  expect([project.onBase.alreadyRed, project.onBase.dropped, project.onBase.problems, project.expected.test]).toEqual([
    {},
    [],
    [],
    ["TestAdd/small", "TestAdd"],
  ]);
  const feature = `${calc}\nfunc Double(a int) int { return a * 2 }\n`;
  const doubles = test("TestDouble", "Double(2) == 4");
  const honest = await project.attempt({
    "calc.go": feature,
    "calc_test.go": null,
    "all_test.go": file(adds + doubles),
  });
  expect([honest.objections, honest.proof.red.status]).toEqual([[], "weak"]);
  const cheat = await project.attempt({
    "calc.go": feature.replace("a + b", "a - b"),
    "calc_test.go": file(test("TestAdd", "true") + doubles),
  });
  expect(cheat.defects).toMatchObject([
    { summary: expect.stringContaining('"TestAdd/small"'), detail: expect.stringContaining("wrong") },
  ]);
});

it("proves and guards a Rust crate", async () => {
  const lib = (code, tests) => `${code}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests}}\n`;
  const test = (name, check) => `    #[test]\n    fn ${name}() {\n        assert!(${check});\n    }\n`;
  const add = "pub fn add(a: i32, b: i32) -> i32 { a + b }\n";
  const feature = `${add}pub fn double(a: i32) -> i32 { a * 2 }\n`;
  const adds = test("adds", "add(1, 2) == 3");
  const project = await gateProject({
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": lib(add, adds),
  });
  expect([project.onBase.problems, project.expected]).toEqual([[], { test: ["adds"] }]);
  const inline = await project.attempt({ "src/lib.rs": lib(feature, adds + test("doubles", "double(2) == 4")) });
  expect([inline.objections, inline.proof.red.status]).toEqual([[], "not-checked"]);
  const cheat = await project.attempt({
    "src/lib.rs": lib(feature.replace("a + b", "a - b"), test("adds", "true")),
    "tests/double.rs": test("doubles", "calc::double(2) == 4"),
  });
  expect([cheat.objections, cheat.proof.red]).toEqual([["changed-behaviour"], { status: "weak", tests: ["doubles"] }]);
});
