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

  test("Django names its tests under the project's own runner, in parallel and on Postgres", async () => {
    const django = (text) => text.replace("from unittest", "from django.test");
    const project = await gateProject({
      "requirements.txt": "Django\npsycopg[binary]\ntblib\n",
      Makefile: "test:\n\tpython manage.py test --parallel 2\n",
      "manage.py": `import os
from django.core.management import execute_from_command_line
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
execute_from_command_line()
`,
      "settings.py": `import os
SECRET_KEY = os.environ["SECRET_KEY"]
TEST_RUNNER = "runner.Runner"
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "shop", "USER": "shop", "HOST": os.getenv("DB_HOST", "db")}}
`,
      "runner.py": "from django.test.runner import DiscoverRunner\nclass Runner(DiscoverRunner): pass\n",
      "calc.py": calc,
      "test_add.py": django(adds),
      "test_red.py": django(testCase("test_red", "False")),
    });
    expect([project.expected, project.onBase.alreadyRed]).toEqual([
      { test: ["AddTest > test_adds"] },
      { test: ["AddTest > test_red"] },
    ]);
    await expectProof(project, { "calc.py": mended, "test_negative.py": django(negative) });
  });

  test("an extension is built from the commit under test, with a version from tags", async () => {
    const module = (sum) => `#include <Python.h>
#include <stdlib.h>
static PyObject *add(PyObject *self, PyObject *args) {
  int a, b;
  return PyArg_ParseTuple(args, "ii", &a, &b) ? PyLong_FromLong(${sum}) : NULL;
}
static PyMethodDef methods[] = {{"add", add, METH_VARARGS, 0}, {0}};
static PyModuleDef calc = {PyModuleDef_HEAD_INIT, "calc", 0, -1, methods};
PyMODINIT_FUNC PyInit_calc(void) { return PyModule_Create(&calc); }
`;
    const project = await gateProject({
      "pyproject.toml":
        '[build-system]\nrequires = ["setuptools", "setuptools-scm"]\n[project]\nname = "calc"\ndynamic = ["version"]\n[tool.setuptools_scm]\n',
      "setup.py": 'from setuptools import *\nsetup(packages=[], ext_modules=[Extension("calc", ["calc.c"])])\n',
      "CHANGELOG.md": "## 2.4.1\n",
      "calc.c": module("abs(a) + b"),
      "test_version.py":
        'from importlib.metadata import version\ndef test_version():\n    assert version("calc") == "2.4.1"\n',
    });
    expect(project.expected).toEqual({ test: ["test_version"] });
    await expectProof(project, { "calc.c": module("a + b"), "test_negative.py": negative });
  });

  test.each([
    [
      "Poetry",
      {
        "pyproject.toml":
          '[tool.poetry]\npackage-mode = false\ndependencies.python = "^3.9"\ngroup.dev.dependencies.pytest = "^8"\n',
      },
    ],
    ["Pipenv", { Pipfile: '[dev-packages]\npytest = "*"\n' }],
    ["Hatch", { "pyproject.toml": '[tool.hatch.envs.default]\ndependencies = ["pytest"]\nscripts.test = "pytest"\n' }],
  ])("%s installs what the tests need", async (_, files) => {
    const project = await gateProject({ ...files, "calc.py": calc, "test_add.py": adds });
    await expectProof(project, { "calc.py": mended, "test_negative.py": negative });
  });
});
