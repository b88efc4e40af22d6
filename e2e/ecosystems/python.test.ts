import { describe, expect, test, vi } from "vitest";
import { gateProject } from "../support/gate-project";

vi.setConfig({ testTimeout: 600_000 });

const calc = "def add(a, b):\n    return abs(a) + b\n";
const mended = calc.replace("abs(a)", "a");
const testCase = (name, check, imports = "from unittest import TestCase") =>
  `${imports}\nfrom calc import add\n\nclass AddTest(TestCase):\n    def ${name}(self):\n        self.assertTrue(${check})\n`;
const adds = testCase("test_adds", "add(1, 2) == 3");
const negative = testCase("test_negative", "add(-1, 2) == 1");
const withGates = (...runs) =>
  JSON.stringify({ setup: "", gates: runs.map((run, at) => ({ name: `test${at}`, run })) });

/** Mends `add` with a new test file, which must be run alone on the base and be red there. */
async function expectProof(project, files) {
  expect(project.onBase.problems).toEqual([]);
  const { proof, objections } = await project.attempt(files);
  expect([objections, proof.red]).toEqual([[], { status: "proven", tests: ["AddTest > test_negative"] }]);
  expect(project.recorded.find(({ purpose }) => purpose === "red-proof").tests).toHaveLength(1);
}

describe.runIf(process.env.ALL_ECOSYSTEMS)("Python", () => {
  test("unittest names its tests, and runs a changed file alone", async () => {
    const project = await gateProject({
      "millwright.yml": withGates("PYTHONPATH=src python3 -m unittest discover -f -s tests"),
      "src/calc.py": calc,
      "tests/test_add.py": adds,
      "tests/test_broken.py": "import nowhere\n",
      "tests/test_kinds.py": `import unittest
class Kinds(unittest.TestCase):
    def test_parts(self):
        for part in (1, 2):
            with self.subTest(part): self.assertEqual(part, 1, "\\x1b<")
    @unittest.expectedFailure
    def test_known(self): self.fail()
    def test_nested(self):
        unittest.FunctionTestCase(self.fail).run()
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError()
    def test_never(self): pass
`,
    });
    expect([project.expected, project.onBase.alreadyRed.test0.toSorted()]).toEqual([
      { test0: ["AddTest > test_adds", "Kinds > test_nested"] },
      ["(file) tests/test_broken.py", "Kinds > test_parts", "Unready > setUpClass"],
    ]);
    await expectProof(project, { "src/calc.py": mended, "tests/test_negative.py": negative });
  });

  test("unittest names its tests behind a script", async () => {
    const project = await gateProject({
      "millwright.yml": withGates("python3 runtests.py", "make test"),
      Makefile: "test:\n\tpython3 -m unittest\n",
      "runtests.py": "import unittest\nunittest.main('test_add')\n",
      "calc.py": calc,
      "test_add.py": adds,
    });
    expect(project.expected).toEqual({ test0: ["AddTest > test_adds"], test1: ["AddTest > test_adds"] });
  });
});
