import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withoutLowerBound } from "../manifest";
import { commandsOfTask } from "../tasks";
import { pythonProposal } from "./propose";

const folderOf = (files) => ({ paths: Object.keys(files), read: (path) => files[path] });
const propose = (files, ciCommands = [], declaredCommands = null) =>
  pythonProposal.propose({ ...folderOf(files), ciCommands, declaredCommands });
function summary(files, ciCommands = []) {
  const { setup, gates } = propose(files, ciCommands);
  return [setup, ...gates.map(({ name, run, cwd }) => `${name}${cwd ? ` in ${cwd}` : ""}: ${run}`)];
}
const BUILT = '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "shop"\n';
const shop = { "pyproject.toml": BUILT, "shop/__init__.py": "", "tests/test_cart.py": "" };
const withPyproject = (more) => ({ ...shop, "pyproject.toml": BUILT + more });

describe("task runners", () => {
  const toxIni = `[tox]
envlist = py{39,312}-django{42,52,main}, pypy3, style
[base]
deps = freezegun  # for the clock
[testenv]
deps =
  {[base]deps}
  django42: Django~=4.2.0
  django52: Django>=5.2,<5.3
  py39: backport
setenv =
  MODE = {env:MODE:test}
  TMP = {envtmpdir}
commands = coverage run -m pytest --basetemp {envtmpdir} \\
  --cov shop -m "not network" {posargs:tests}
[testenv:style]
deps = flake8==7.1.0
commands =
  - black --check .
  flake8 shop
`;

  test.each(["\n", "\r\n"])("takes tox's newest usual environment, and its checks (%j)", (ending) => {
    expect(summary({ ...shop, "tox.ini": toxIni.replaceAll("\n", ending) })).toEqual([
      "pip install -e . freezegun 'Django<5.3' pytest flake8==7.1.0",
      "lint: MODE=test flake8 shop",
      "test: MODE=test python -m pytest -m 'not network' tests",
    ]);
  });

  test("says what a call of tox runs", () => {
    const files = folderOf({ ...shop, "tox.ini": toxIni });
    expect(commandsOfTask("uvx --with tox-uv tox -e style", files)).toEqual(["flake8 shop"]);
    expect([commandsOfTask("pip install tox", files), commandsOfTask("pytest", files)]).toEqual([null, null]);
  });

  test("reads tox's TOML", () => {
    const tox = `[env_run_base]
extras = ["web"]
set_env.MODE = "test"
commands = [["pytest", { replace = "posargs", default = ["tests"], extend = true }]]
[env.type]
deps = ["mypy==1.9.0"]
commands = [["mypy", "--strict", "shop"]]`;
    expect(summary({ ...withPyproject('optional-dependencies.web = ["flask"]'), "tox.toml": tox })).toEqual([
      "pip install -e '.[web]' pytest mypy==1.9.0",
      "types: MODE=test mypy --strict shop",
      "test: MODE=test python -m pytest tests",
    ]);
  });

  test("reads the plain calls of a noxfile", () => {
    const noxfile = `PATHS = ["shop", "tests"]
@nox.session(python=["3.11"])
def tests(session):
    session.install("-e", ".", "pytest<9",  # the runner
        "faker")
    session.run("pytest", f"--junitxml={out}", *session.posargs, env={"MODE": "test"})
@nox.session
def lint(session):
    session.install("ruff==0.5.0")
    session.run("ruff", "check", "--fix", *PATHS)
`;
    expect(summary({ ...shop, "noxfile.py": noxfile }, ["nox -s tests-3.11"])).toEqual([
      "pip install -e . 'pytest<9' faker ruff==0.5.0",
      "lint: ruff check shop tests",
      "test: MODE=test python -m pytest",
    ]);
  });

  test("reads Hatch's environments, features and scripts", () => {
    const hatch = `optional-dependencies.web = ["flask"]
[tool.hatch.envs.default]
dependencies = ["pytest>=8"]
features = ["web"]
scripts = { cov = "unit --cov", unit = "pytest {args:tests}" }
[tool.hatch.envs.types]
extra-dependencies = ["mypy"]
scripts.check = "mypy --install-types --non-interactive {args:shop tests}"`;
    expect(summary(withPyproject(hatch), ["hatch run +py=3.12 unit"])).toEqual([
      "pip install -e '.[web]' 'pytest>=8' mypy",
      "types: mypy shop tests",
      "test: python -m pytest tests",
    ]);
  });
});

describe("installers", () => {
  test("Poetry installs from its lockfile, with the group that has a checker", () => {
    const pyproject = `[tool.poetry]
package-mode = false
group.dev.dependencies.pytest = "^8"
group.docs.dependencies.sphinx = "*"
group.lint = { optional = true, dependencies.ruff = "*" }
[tool.ruff]`;
    expect(propose({ "pyproject.toml": pyproject, "poetry.lock": "" }).setup).toBe(
      "poetry install --no-root --with lint --without docs",
    );
  });

  test("PDM is asked only for groups that it has locked", () => {
    const files = withPyproject('[tool.pdm.dev-dependencies]\ntest = ["pytest"]\nextra = ["six"]');
    const locked = { ...files, "pdm.lock": '[metadata]\ngroups = ["default", "test"]' };
    expect(propose(locked, ["pdm install -dG test,extra", "pdm run pytest"]).setup).toBe("pdm sync --group test");
    expect(propose(files).setup).toBe("pip install -e . pytest");
  });

  test("a uv workspace is installed whole, and tested member by member", () => {
    const member = `${BUILT}[dependency-groups]\ntest = ["pytest"]`;
    const root = { "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]', "uv.lock": "" };
    expect(summary({ ...root, "libs/a/pyproject.toml": member, "libs/a/tests/test_a.py": "" })).toEqual([
      "uv sync --frozen --inexact --all-packages --group test",
      "test:libs/a in libs/a: python -m pytest",
    ]);
  });

  test("takes what CI installs for its main suite, and nothing from its other jobs", () => {
    const files = { ...shop, "requirements/ci.txt": "pytest", "requirements/docs.txt": "", "tests/e2e/test_a.py": "" };
    const ci = ["pip install -r requirements/docs.txt furo", "sphinx-build docs out", "pip install -U pip faker"];
    expect(summary(files, [...ci, "pip install -r requirements/ci.txt", "pytest -n 2 -v", "pytest tests/e2e"])).toEqual(
      ["pip install -e . -r requirements/ci.txt faker pytest-xdist", "test: python -m pytest -n 2"],
    );
  });

  test("a linter that only a recipe runs gives way to a hook's", () => {
    const recipe = { ...shop, Makefile: "lint:\n\tflake8\n" };
    const hooks = "repos: [{ repo: https://example.com/ruff, rev: v0.4.1, hooks: [{ id: ruff }] }]";
    const linters = (files) => summary(files).filter((line) => line.startsWith("lint"));
    expect(linters(recipe)).toEqual(["lint: flake8"]);
    expect(linters({ ...recipe, ".pre-commit-config.yaml": hooks })).toEqual(["lint: ruff check ."]);
  });

  test("a checker has its hook's version, plugins and files", () => {
    const hooks = `repos:
- repo: https://example.com/flake8
  rev: ${"a".repeat(40)}  # frozen: 7.0.0
  hooks: [{ id: flake8, exclude: ^tests/, additional_dependencies: [flake8-bugbear] }]`;
    expect(summary({ ...shop, ".pre-commit-config.yaml": hooks }).slice(0, 2)).toEqual([
      "pip install -e . pytest && (pip install flake8==7.0.0 flake8-bugbear || pip install flake8 flake8-bugbear)",
      "lint: flake8 shop",
    ]);
  });

  test("a version from tags is the changelog's newest", () => {
    const files = { ...withPyproject('[tool.hatch.version]\nsource = "vcs"'), "CHANGES.md": "# Changes\n## [2.4.1]\n" };
    expect(propose(files).setup).toContain("git tag v2.4.1) && pip install -e .");
  });

  test("an extension is built on each checkout, and not by set-up", () => {
    const files = { "setup.py": "setup(ext_modules=[fast], install_requires=['psycopg2'])", "fast.pyx": "" };
    expect(propose(files)).toMatchObject({
      setup: "uv pip install -r setup.py setuptools wheel cython pytest",
      prepare: "uv pip install --quiet --no-deps --no-build-isolation --editable .",
      packages: ["libpq"],
    });
  });
});

describe("applications", () => {
  const settings = `SECRET_KEY = os.environ["SECRET_KEY"]
SITE = env("SITE")
DEBUG = env.bool("DEBUG", default=False)
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "USER": "shop", "HOST": os.getenv("DB_HOST", "db")}}`;
  const site = {
    "requirements.txt": "Django\npsycopg[binary]",
    ".env.example": "SITE='shop.test' # its name\nDEBUG=1",
    "web/manage.py": "import django",
    "web/shop/settings.py": settings,
    "web/shop/tests.py": "",
  };

  test("Django gets its own runner, its database and the variables that it cannot do without", () => {
    expect(propose(site)).toEqual({
      setup: "pip install -r requirements.txt",
      gates: [{ name: "test", run: "python manage.py test", cwd: "web" }],
      prepare: "{ createuser --superuser shop || true; }",
      packages: [],
      services: ["postgres"],
      env: { SECRET_KEY: expect.any(String), SITE: "shop.test", DB_HOST: "127.0.0.1" },
    });
    expect(propose({ ...site, "web/shop/settings.py": `${settings}\nTEST = "sqlite"` }).services).toEqual([]);
    expect(propose(site, [], "make test").prepare).toBeUndefined();
  });

  test("static files are collected where pages need their manifest", () => {
    const storage = 'STATICFILES_STORAGE = "whitenoise.storage.CompressedManifestStaticFilesStorage"';
    const prepare = (text) => propose({ ...site, "web/shop/settings.py": text }).prepare;
    expect(prepare(storage)).toBe("{ (cd web && python manage.py collectstatic --noinput) || true; }");
    expect(prepare(`# ${storage}`)).toBeUndefined();
  });

  test("a script that only starts Django's runner is passed over", () => {
    const script = 'os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"\nrunner.run_tests(["tests"])';
    expect(summary({ ...shop, "runtests.py": script })[1]).toBe(
      "test: python -m django test --settings=tests.settings tests",
    );
    expect(summary({ ...shop, "runtests.py": "settings.configure()" })[1]).toBe("test: python runtests.py");
  });
});

test.each([
  ['[tool.pytest.ini_options]\nmarkers = ["slow", "network: needs it"]', "pytest", "pytest -m 'not network'"],
  ['[tool.pytest.ini_options]\nmarkers = [\r\n  "online",\r\n]', "pytest tests", "pytest tests -m 'not online'"],
  ['[tool.pytest.ini_options]\nmarkers = ["network"]', "pytest -m 'not slow'", "pytest -m 'not slow'"],
  ['[tool.pytest.ini_options]\nmarkers = ["network"]\naddopts = "-m fast"', "pytest", "pytest"],
  ['[tool.pytest.ini_options]\nmarkers = ["slow: as over a network"]', "pytest", "pytest"],
])("leaves out tests that are marked as needing a network, unless markers are chosen: %j, %s", (settings, inCi, run) =>
  expect(summary(withPyproject(settings), [inCi]).at(-1)).toBe(`test: python -m ${run}`),
);

test.each([
  ["a>=1,!=1.5,<2", "a!=1.5,<2"],
  ["a==5.2.*", "a<5.3"],
  ["a[b]~=4.2 ; os_name == 'posix'", "a[b]<5; os_name == 'posix'"],
  ["a==1.2.3", "a<=1.2.3"],
])("%s without its lower bound is %s", (requirement, open) => expect(withoutLowerBound(requirement)).toBe(open));

test("no jumble of settings makes a proposal throw", () => {
  const pieces = fc.constantFrom(
    ...["[testenv]\n", "[tox]\nenvlist=", "commands = ", "deps = ", "{[testenv]deps}", "py{1-9,a}", "pytest ", "mypy "],
    ...[
      "@nox.session\ndef a(s):\n    s.run(",
      "*A",
      "A = [",
      "[tool.tox]\n",
      "env_run_base = ",
      "[dependency-groups]\n",
    ],
    ...["[tool.hatch.envs.a]\n", "[tool.uv.workspace]\nmembers=", "scripts.a = ", '"a"', "repos: ", "-r a.txt", "1"],
    ...["{", "}", "[", "]", "(", "'", "\n", "\\", ",", "$"],
  );
  const names = ["tox.ini", "noxfile.py", "pyproject.toml", "setup.py", "requirements.txt", ".pre-commit-config.yaml"];
  const property = fc.property(fc.array(pieces, { maxLength: 20 }), (parts) => {
    const files = { ...shop, ...Object.fromEntries(names.map((name) => [name, parts.join("")])) };
    expect(propose(files, ["tox", "nox", "hatch run a:a"]).gates.at(-1).name).toBe("test");
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
