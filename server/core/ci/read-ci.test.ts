import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { ciVersions } from "./ci-versions";
import { holds } from "./expressions";
import { commandsInFolder, informsCi, readCi } from "./read-ci";

const WORKFLOW = ".github/workflows/ci.yml";
const expression = (text) => `\${{ ${text} }}`;

function filesOf(files) {
  const read = (path) => (typeof files[path] === "object" ? stringify(files[path]) : files[path]);
  return { paths: Object.keys(files), read: (path) => (informsCi(path) ? read(path) : undefined) };
}
const commands = (files, folder = "") => commandsInFolder(readCi(filesOf(files)), folder);
const job = (steps, more = {}) => ({
  "runs-on": "ubuntu-latest",
  ...more,
  steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)),
});
const workflow = (jobs, on: unknown = ["push", "pull_request"]) => ({ on, jobs });

describe("workflows", () => {
  test("only what checks an ordinary change on Linux is read", () => {
    const test = job([
      "npm test",
      { run: "on-tags", if: "startsWith(github.ref, 'refs/tags/')" },
      { run: "on-failure", if: expression("failure()") },
      { run: "on-windows", if: "runner.os == 'Windows'" },
      { run: "in-powershell", shell: "pwsh" },
      { run: "maybe", if: "steps.cache.outputs.cache-hit != 'true'" },
      { run: "with-secret", env: { KEY: expression("secrets.KEY") } },
      { run: "with-token", env: { GITHUB_TOKEN: expression("secrets.GITHUB_TOKEN") } },
      `curl -u ${expression("secrets.KEY")} x`,
      "npm publish",
    ]);
    expect(
      commands({
        [WORKFLOW]: workflow({
          test,
          deploy: job(["a"]),
          live: job(["b"], { environment: "live" }),
          mac: job(["c"], { "runs-on": "macos-15" }),
        }),
        ".github/workflows/weekly.yml": workflow({ test: job(["d"]) }, { schedule: [{ cron: "0 0 * * 0" }] }),
        ".forgejo/workflows/tags.yml": workflow({ test: job(["e"]) }, { push: { tags: ["v*"] } }),
        ".gitea/workflows/lint.yml": workflow({ lint: job(["npm run lint"]) }, "push"),
      }),
    ).toEqual(["npm test", "maybe", "with-token", "npm run lint"]);
  });

  test("a matrix gives the versions as they are written", () => {
    const text = `on: push
jobs:
  docs: { runs-on: ubuntu-latest, steps: [{ uses: actions/setup-python@v6, with: { python-version: 3.8 } }] }
  rust: { container: "node:22-slim", steps: [{ uses: dtolnay/rust-toolchain@1.80 }, { run: cargo test }] }
  test:
    runs-on: ${expression("matrix.os")}
    continue-on-error: ${expression("matrix.experimental == true")}
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest]
        python: [3.9, 3.10]
        exclude: [{ python: 3.9, os: ubuntu-latest }]
        include: [{ os: ubuntu-latest, python: 3.13 }, { os: ubuntu-latest, python: 3.15, experimental: true }]
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: ${expression("matrix.python")}
      - run: pytest`;
    const versions = { python: ["3.10", "3.13"], node: ["22"], rust: ["1.80"] };
    expect(ciVersions(filesOf({ [WORKFLOW]: text }))).toEqual(versions);
    expect(ciVersions(filesOf({ [WORKFLOW]: `\uFEFF${text.replaceAll("\n", "\r\n")}` }))).toEqual(versions);
  });

  test("folders, local actions and reusable workflows are followed", () => {
    const files = {
      [WORKFLOW]: workflow({ call: { uses: "./.github/workflows/part.yml", with: { folder: "web" } } }),
      ".github/workflows/part.yml": workflow(
        {
          test: job([{ uses: "./.github/actions/setup" }, "(cd ../api && go test ./...)\nnpm test"], {
            defaults: { run: { "working-directory": `./${expression("inputs.folder")}/` } },
          }),
        },
        { workflow_call: {} },
      ),
      ".github/actions/setup/action.yml": {
        inputs: { tool: { default: "jq" } },
        runs: { steps: [{ run: `sudo apt-get install ${expression("inputs.tool")}`, shell: "bash" }] },
      },
    };
    expect(["", "web", "api"].map((folder) => commands(files, folder))).toEqual([
      ["apt-get install jq"],
      ["npm test"],
      ["go test ./..."],
    ]);
  });

  test.each([
    ["matrix.db == 'PG' && !matrix.slow", true],
    ["contains(fromJSON('[\"a\", \"pg\"]'), matrix['db'])", true],
    ["matrix.v == 3.12 || failure()", true],
    ["needs.a.result == 'success' && matrix.db != 'pg'", false],
    ["needs.a.result == 'success' || failure()", null],
    ["(((", null],
  ])("%s is %s", (condition, expected) => {
    expect(holds(condition, { matrix: { db: "pg", v: "3.12" } })).toBe(expected);
  });
});

test("GitLab's includes, defaults, anchors, references and rules are followed", () => {
  const files = {
    ".gitlab-ci.yml": `include: [{ local: /ci/*.yml }, { template: Other.yml }]
variables: { VERSION: "3.12" }
default: { image: "python:$VERSION", before_script: [pip install .] }
.lint: &lint { script: [ruff check .] }
lint: { <<: *lint, before_script: [] }
test: { extends: .tested, script: [!reference [.tested, script], pytest] }
tagged: { script: [a], rules: [{ if: $CI_COMMIT_TAG }] }
weekly: { script: [b], only: [schedules] }
by-hand: { script: [c], when: manual }
upload: { script: [d], stage: deploy }`,
    "ci/base.yml": `.tested: { script: [mkdir data], rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }] }`,
  };
  expect(commands(files)).toEqual(["pip install .", "mkdir data", "pytest", "ruff check ."]);
  expect(ciVersions(filesOf(files))).toEqual({ python: ["3.12"] });
});

test.each([
  [
    "Makefile",
    "GO ?= go\r\nTAGS = -tags db\r\ntest: gen\r\n\t@$(GO) test $(TAGS) \\\r\n\t ./...\r\ngen:\r\n\t$(GO) generate\r\n",
  ],
  ["justfile", 'tags := "-tags db"\ntest *args: gen\n  @go test {{tags}} ./... {{ args }}\n\ngen:\n  go generate\n'],
  [
    "Taskfile.yml",
    "vars: { TAGS: -tags db }\ntasks:\n  gen: go generate\n  test: { deps: [gen], cmds: ['go test {{.TAGS}} ./...'] }",
  ],
])("without CI, the usual recipes of a %s stand in", (name, text) => {
  expect(commands({ [name]: text })).toEqual(["go generate", "go test -tags db ./..."]);
});

test("a script is written out with the variables that it is given", () => {
  const files = {
    Makefile: 'WHERE ?= ./lib/...\nexport WHERE\ntest:\n\tFLAGS="-short -p 1" bash scripts/test.sh\n',
    "scripts/test.sh": 'set -e\ngo test $FLAGS "$WHERE" $MORE\n',
  };
  expect(commands(files)).toEqual(["go test -short -p 1 ./lib/... $MORE"]);
});

test("files that call themselves, or multiply, come to an end", () => {
  const many = (step) => Array.from({ length: 30 }, () => step);
  const keys = Object.fromEntries([..."abcdefghij"].map((key) => [key, many("x")]));
  const found = commands({
    [WORKFLOW]: workflow({
      test: job(["make test"]),
      wide: job(["npm test"], { strategy: { matrix: keys } }),
      again: { uses: `./${WORKFLOW}` },
      deep: job([{ uses: "./loop" }]),
    }),
    "loop/action.yml": { runs: { steps: many({ uses: "./loop" }) } },
    Makefile: "A = $(A)$(A)$(A)$(A)\ntest: test\n\t$(MAKE) test $(A)\n\tpytest\n",
    ".gitlab-ci.yml":
      "include: .gitlab-ci.yml\na: { extends: b }\nb: { extends: a, script: [!reference [b, script], tox] }",
  });
  expect(found).toEqual(expect.arrayContaining(["pytest", "npm test", "tox"]));
});

test("no value in any place of a file is an error", () => {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string().map(expression));
  const table = (keys) =>
    fc.record(Object.fromEntries(keys.split(" ").map((key) => [key, value])), { requiredKeys: [] });
  const anyJob = table(
    "if uses with env runs-on container services strategy defaults extends rules only parallel variables image script",
  );
  fc.assert(
    fc.property(anyJob, table("if run uses with env shell working-directory"), value, (some, step, other) => {
      const files = {
        [WORKFLOW]: workflow({ some: { ...some, steps: [step, other] }, other, test: job(["npm test"]) }),
        ".gitlab-ci.yml": { some: { script: "x", ...some }, other, include: other },
      };
      expect(commands(files)).toContain("npm test");
    }),
    { seed: 1, numRuns: 40 },
  );
});
