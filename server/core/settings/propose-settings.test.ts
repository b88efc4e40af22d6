import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { describeUngated, stillUngated } from "@/server/core/ci/ungated-check";
import { informsProposal, proposeSettings } from "./propose-settings";
import { repoSettingsSchema } from "./repo-settings";

const WORKFLOW = ".github/workflows/ci.yml";
const GO = { "go.mod": "", "main_test.go": "" };
const expression = (text) => `\${{ ${text} }}`;
const ci = (steps, more = {}) => ({
  [WORKFLOW]: stringify({
    on: "push",
    jobs: { build: { ...more, steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)) } },
  }),
});
const node = (folder, more = {}) => ({
  [`${folder}package.json`]: JSON.stringify({ scripts: { test: "vitest run", build: "vite build" }, ...more }),
  [`${folder}package-lock.json`]: "{}",
  [`${folder}src/a.test.js`]: "",
});

function propose(files, own = undefined) {
  const texts = new Map(Object.entries<string>(files).filter(([path]) => informsProposal(path)));
  const declaredCommands = own?.gates?.map(({ run }) => run).join("\n") ?? null;
  const found = proposeSettings({ paths: Object.keys(files), texts, declaredCommands, own });
  const { ungated, setup, ...settings } = found;
  repoSettingsSchema.parse(settings);
  return { ...found, names: found.gates.map(({ name }) => name), runs: found.gates.map(({ run }) => run) };
}

describe("what CI gives the tests", () => {
  const postgres = { image: "postgres:17", env: { POSTGRES_USER: "app", PGDATA: "/data" }, ports: ["5433:5432"] };

  test("services, at the addresses that the sandbox has", () => {
    const env = { STORE: "postgres://db:db@db:5433/shop", DB_HOST: "db", DB_PORT: "5433", NAME: "db" };
    expect(
      propose({ ...GO, ...ci(["go test ./..."], { services: { db: postgres, mail: { image: "mailpit" } }, env }) }),
    ).toMatchObject({
      services: ["postgres"],
      env: {
        STORE: "postgres://db:db@127.0.0.1:5432/shop",
        DB_HOST: "127.0.0.1",
        DB_PORT: "5432",
        NAME: "db",
        POSTGRES_USER: "app",
      },
    });
  });

  test("the services that a step starts from a compose file", () => {
    const compose = stringify({ services: { cache: { image: "valkey/valkey:8" }, db: postgres } });
    const files = { ...GO, "compose.yml": compose, ...ci(["docker compose up -d cache", "go test ./..."]) };
    expect(propose(files).services).toEqual(["redis"]);
  });

  test("of a matrix of databases, the one that needs no server", () => {
    const matrix = { url: ["mysql://localhost/a", "postgres://localhost/a", "sqlite://a"] };
    const job = { services: { postgres }, strategy: { matrix }, env: { STORE: expression("matrix.url") } };
    expect(propose({ ...GO, ...ci(["go test ./..."], job) })).toMatchObject({
      services: [],
      env: { STORE: "sqlite://a" },
    });
  });

  test("no variable that is secret, unresolved or steers the sandbox", () => {
    const env = {
      TZ: "UTC",
      KEY: expression("secrets.KEY"),
      SHA: expression("github.sha"),
      PASTED: `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"}`,
      REMOTE: "postgres://me:word@db.example.com/a",
      NODE_OPTIONS: "--require ./a.js",
      NODE_ENV: "production",
      ...Object.fromEntries(
        [
          "PATH",
          "LD_PRELOAD",
          "https_proxy",
          "GOPROXY",
          "GOFLAGS",
          "PYTEST_ADDOPTS",
          "npm_config_registry",
          "FORCE_COLOR",
          "MILLWRIGHT_HOME",
        ].map((name) => [name, "x"]),
      ),
    };
    expect(propose({ ...GO, ...ci(["MODE=test go test ./..."], { env }) }).env).toEqual({ TZ: "UTC", MODE: "test" });
  });

  const steps = [
    "sudo apt-get install -y libpq-dev unheard-of",
    "mv .env.example .env\ncp a.txt main_test.go\ncp a.txt ~/a\nif true; then mkdir maybe; fi",
    "cd web && npm run build && npm run db:migrate",
    "go test ./...",
    "mkdir later",
  ];
  const app = { ...GO, ...node("web/"), ".env.example": "", "a.txt": "", ...ci(steps, { services: { postgres } }) };

  test("packages, and the steps before the tests that are safe to repeat", () => {
    expect(propose(app)).toMatchObject({
      packages: ["libpq"],
      prepare: "cp .env.example .env && (cd web && npm run build) && (cd web && { npm run db:migrate || true; })",
    });
  });

  test("a Python application's translations and static files, but not its lock", () => {
    const runs = ["uv pip compile a.in", "pybabel compile -d locale", "python cli.py assets generate", "pytest"];
    expect(propose({ "requirements.txt": "", "test_a.py": "", ...ci(runs) }).prepare).toBe(
      "{ pybabel compile -d locale || true; } && { python cli.py assets generate || true; }",
    );
  });

  test("nothing where millwright.yml has its own set-up", () => {
    expect(propose(app, { setup: "go mod download" })).toMatchObject({
      prepare: undefined,
      services: [],
      names: ["lint", "test"],
    });
  });
});

test("a workflow that deploys gives its checking jobs, where pull requests start it", () => {
  const steps = (...runs) => ({ steps: runs.map((run) => ({ run })) });
  const jobs = {
    image: steps("touch image.txt", "npm test"),
    vitest: steps("cp .env.example .env", "npx prisma migrate deploy", "npm test"),
  };
  const prepareOn = (on) =>
    propose({ ...node(""), ".env.example": "", ".github/workflows/deploy.yml": stringify({ on, jobs }) }).prepare;
  expect(prepareOn(["push", "pull_request"])).toBe("cp .env.example .env && { npx prisma migrate deploy || true; }");
  expect(prepareOn("push")).toBeUndefined();
});

test("a Go program gets a page in each folder that it embeds and only a build makes", () => {
  const code = "//go:embed all:dist/* templates\r\nvar files embed.FS\r\n//go:embed VERSION\r\nvar version string";
  const files = { ...GO, "web/embed.go": code, "web/templates/a.html": "" };
  expect(propose(files).prepare).toBe("mkdir -p web/dist && touch web/dist/index.html");
  expect(propose(files, { prepare: "cp -r built web/dist" }).prepare).toBeUndefined();
});

const scripts = (all) => ({ "package.json": JSON.stringify({ scripts: all }) });
test.each([
  [scripts({ test: "npm run api && npm run e2e", api: "node test/all.mjs", e2e: "playwright test" }), "npm run api"],
  [scripts({ test: "mocha && node wrap.js karma start" }), "npx mocha"],
  [{ ...node(""), ...scripts({ test: "nx test" }), "project.json": "", "jest.config.ts": "" }, "npx jest"],
  [
    {
      "requirements.txt": "django",
      "manage.py": "import django",
      "shop/settings/test.py": "",
      "shop/tests/test_a.py": "",
    },
    "python manage.py test --settings=shop.settings.test",
  ],
  [
    { ...GO, ...ci(["go test ./a/...", "go test -race ./b/... ./a/...", "go test -tags slow ./c/..."]) },
    "go test ./a/... ./b/...",
  ],
])("the test gate runs all of the suite that a sandbox can (%#)", (files, run) => {
  expect(propose(files).gates.find(({ name }) => name === "test").run).toBe(run);
});

describe("with a part of millwright.yml", () => {
  const gate = (run, cwd = undefined) => ({ gates: [{ name: "all", run, cwd }] });

  test("the test gate needs nothing that the project's own set-up may lack", () => {
    const python = { "requirements.txt": "", "test_a.py": "", ...ci(["pytest -n 4"]) };
    expect(propose(python, { setup: "pip install pytest" }).runs).toEqual(["python -m pytest"]);
    expect(propose(python, { setup: "pip install pytest-xdist" }).runs).toEqual(["python -m pytest -n 4"]);
    const rust = { "Cargo.toml": "", ".config/nextest.toml": "" };
    expect(propose(rust, { setup: "cargo fetch" }).runs).toEqual(["cargo test --workspace --offline"]);
    const browser = { ...node(""), "playwright.config.ts": "", ...ci(["npm test", "npm run e2e"]) };
    Object.assign(browser, scripts({ test: "vitest", e2e: "playwright test" }));
    expect([propose(browser).names, propose(browser, { setup: "npm ci" }).names]).toEqual([["test", "e2e"], ["test"]]);
  });

  test("set-up installs what declared gates may start unseen", () => {
    const uv = { "pyproject.toml": '[project]\nname = "a"\n[dependency-groups]\nlint = ["ruff"]', "uv.lock": "" };
    expect(propose(uv, gate("make lint")).setup).toContain("--group lint");
    expect(propose({ ...node(""), ...ci(["npm ci --ignore-scripts"]) }, gate("npm test")).setup).toBe("npm ci");
  });

  test("set-up covers the folders that the gates name, whatever they are called, and no others", () => {
    const files = { ...node(""), ...node("ui/"), ...node("demo-app/") };
    expect(propose(files, gate("npm run build")).setup).toBe("npm ci");
    expect(propose(files, gate("npm test", "./demo-app")).setup).toBe("npm ci && (cd demo-app && npm ci)");
  });
});

describe("CI's checks", () => {
  const files = {
    ...GO,
    ...ci([
      "go test -race ./...",
      "go vet ./...",
      "go test -count 2 ./...",
      "gofmt -d .",
      "go test -tags slow ./...",
      { run: "go test ./live", env: { KEY: expression("secrets.KEY") } },
      { run: "staticcheck ./...", "continue-on-error": true },
      { uses: "golangci/golangci-lint-action@v9" },
    ]),
  };

  test("become gates where set-up has the tool, and are listed otherwise", () => {
    const { names, ungated } = propose(files);
    expect(names).toEqual(["lint", "test", "format"]);
    expect(describeUngated(ungated)).toEqual([
      "No gate runs CI's `go test -tags slow ./...` (ci.yml, build). It runs other tests or tools than the gates do, or runs them in another way.",
      "No gate runs CI's `go test ./live` (ci.yml, build). It needs a secret.",
      "No gate runs CI's `golangci/golangci-lint-action` (ci.yml, build). Set-up does not install its tool.",
    ]);
    expect(stillUngated(ungated, [{ name: "slow", run: "go test -tags slow ./..." }])).toEqual(ungated.slice(1));
  });

  test("are compared with declared gates, through their recipes", () => {
    const Makefile = "all:\n\tgo vet ./...\n\tgo test ./...\n\tgolangci-lint run\n";
    const { ungated } = propose({ ...files, Makefile }, { gates: [{ name: "all", run: "make" }] });
    expect(ungated.map(({ command }) => command)).toEqual(["gofmt -d .", "go test -tags slow ./...", "go test ./live"]);
  });

  test("are said to be unknown where their workflow cannot be read", () => {
    const shared = "on: push\njobs: { all: { uses: team/shared/.github/workflows/go.yml@v1 } }";
    const more = { [WORKFLOW]: shared, ".gitlab-ci.yml": "a:\n\tb: c", ".gitea/workflows/off.yml": "# on: push" };
    expect(propose({ ...GO, ...more }).ungated).toMatchObject([
      { command: "team/shared/.github/workflows/go.yml", reason: expect.stringContaining("another repository") },
      { command: ".gitlab-ci.yml", reason: expect.stringContaining("not valid YAML") },
    ]);
  });

  test("a known hook runs from its registry, at its version and without rewriting", () => {
    const hooks = `repos:
  - repo: https://example.com/spelling
    rev: ${"a".repeat(40)} # frozen: v2.4.1
    hooks: [{ id: codespell, args: [--write-changes, -L, "it's"] }, { id: one }, { id: two }, { id: rare, stages: [manual] }]`;
    const { setup, runs, ungated } = propose({
      "requirements.txt": "",
      "test_a.py": "",
      ".pre-commit-config.yaml": hooks,
    });
    expect(setup).toContain("(pip install codespell==2.4.1 || true)");
    expect(runs).toContain(`codespell -L 'it'\\''s' --skip '*.egg-info,node_modules' .`);
    expect(ungated.map(({ command }) => command)).toEqual(["one, two"]);
  });

  test.each([
    [{ Makefile: "test:\n\t./check-all\n" }, null, "make test"],
    [ci(["bundle install", "bundle exec rspec"]), "bundle install", "bundle exec rspec"],
  ])("give the test gate where no language does (%#)", (more, setup, run) => {
    expect(propose(more)).toMatchObject({ setup, gates: [{ name: "test", run }], ungated: [] });
  });
});

describe("several projects", () => {
  const tooling = { "package.json": JSON.stringify({ scripts: { test: "cd frontend && npm test" } }) };
  test.each([
    ["a front end beside the root's", { ...GO, ...node("frontend/") }, ["lint", "test", "test:frontend"]],
    [
      "one that CI works in",
      { ...GO, ...node("panel/"), ...ci(["go test ./...", "npm --prefix panel test"]) },
      ["lint", "test", "test:panel"],
    ],
    ["not one that CI leaves out", { ...GO, ...node("frontend/"), ...ci(["go test ./..."]) }, ["lint", "test"]],
    [
      "two levels down",
      { ...node("apps/shop/"), "services/pay/Cargo.toml": "", "services/pay/src/lib.rs": "" },
      ["test:apps/shop", "test:services/pay"],
    ],
    ["no test gate for tooling", { ...tooling, ...node("frontend/") }, ["test:frontend"]],
    [
      "no samples",
      { ...node("lib/"), ...node("examples/app/"), ...node("docs/"), ...node("third_party/ui/"), ...node("test/app/") },
      ["test:lib"],
    ],
    ["one with a sample's name, if it is the only one", node("demo-app/"), ["test:demo-app"]],
    [
      "not a site that CI only publishes",
      { ...GO, ...node("site/"), ...ci(["cd site && npm run build", { uses: "actions/deploy-pages@v4" }]) },
      ["lint", "test"],
    ],
    ["no member twice", { "Cargo.toml": "[workspace]", "server/Cargo.toml": "", "server/src/lib.rs": "" }, ["test"]],
    [
      "no module twice",
      { "go.work": "use ./api", "api/go.mod": "", "api/go.sum": "", "api/a_test.go": "" },
      ["lint", "test"],
    ],
  ])("%s", (_, files, names) => {
    expect(propose(files).names).toEqual(names);
  });

  test("a gate is about its own folder, unless the project reaches out of it", () => {
    const { gates } = propose({ ...node("a/"), ...node("b/", { dependencies: { a: "file:../a" } }) });
    expect(gates.map(({ paths }) => paths)).toEqual([["a"], undefined]);
  });

  test("very many stay within the limits", () => {
    const files = Object.assign({}, ...Array.from({ length: 300 }, (_, at) => node(`apps/app${at}/`)));
    expect(propose(files).gates).toHaveLength(12);
  });
});
