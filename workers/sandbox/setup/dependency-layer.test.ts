import { beforeAll, expect, test, vi } from "vitest";
import { tempDir } from "@/e2e/support/git-fixture";
import { makeProject } from "@/e2e/support/sandbox-fixture";
import { regenerateLockfiles } from "@/workers/jobs/shipping/settle-lockfiles";

beforeAll(() => void vi.stubEnv("MILLWRIGHT_HOME", tempDir()));

const STAMP = "date +%N >stamp";

test("npm: the project's prepare script builds each commit, and a new dependency updates the lockfile", async () => {
  const manifest = (dependencies) =>
    JSON.stringify({ name: "app", scripts: { prepare: "cp source.js built.js" }, dependencies });
  const lock = JSON.stringify({ name: "app", lockfileVersion: 3, packages: { "": { name: "app" } } });
  const project = await makeProject(
    { "package.json": manifest({}), "package-lock.json": lock, "source.js": "one" },
    { setup: "npm ci" },
  );
  let setupOutput = "";
  await project.open();
  const commit = await project.commit({ "source.js": "two" });
  const workspace = await project.open({ commit, onSetupOutput: (text) => (setupOutput += text) });
  expect(await workspace.out("cat built.js")).toBe("two");
  expect(setupOutput).not.toContain("up to date");

  await workspace.writeFile("package.json", manifest({ "is-number": "7.0.0" }));
  expect((await workspace.run("npm install --cache /tmp/empty")).exitCode).not.toBe(0);
  expect(await workspace.installDependencies()).toMatchObject({ exitCode: 0 });
  expect(await workspace.out(`node -p 'require("is-number")(1)'`)).toBe("true");
  expect(await workspace.changed()).toEqual(["package-lock.json", "package.json"]);
  expect(await workspace.out("cat package-lock.json")).not.toContain("127.0.0.1");

  const stale = await project.commit({ "package.json": manifest({ ms: "2.1.3" }) });
  const regenerated = await regenerateLockfiles({ ...project.options, commit: stale }, ["package-lock.json"]);
  expect([...regenerated.keys()]).toEqual(["package-lock.json"]);
  expect(String(regenerated.get("package-lock.json"))).toContain("node_modules/ms");
});

test("pip install . is done once, and tests run each commit's code", async () => {
  const pyproject = '[project]\nname = "calc"\nversion = "1"\ndependencies = ["six"]\n';
  const project = await makeProject(
    { "pyproject.toml": pyproject, "src/calc/__init__.py": "n = 1" },
    { setup: "pip install ." },
  );
  await project.open();
  let setupOutput = "";
  const commit = await project.commit({ "src/calc/__init__.py": "from .more import n", "src/calc/more.py": "n = 2" });
  const workspace = await project.open({ commit, onSetupOutput: (text) => (setupOutput += text) });

  expect(await workspace.out("cd /tmp && python -c 'import calc, six; print(calc.n)'")).toBe("2");
  expect(setupOutput).toBe("");
  expect(await workspace.out("find ~ . -path '*/calc/__init__.py'")).toBe("./src/calc/__init__.py");
  expect(await workspace.changed()).toEqual([]);
});

test("a setup that builds the project's source never serves another commit", async () => {
  const project = await makeProject({ "src/a": "1", "docs/x": "" }, { setup: `cat src/* >bundle; ${STAMP}` });
  const seen = async (changes) => {
    const workspace = await project.open({ commit: await project.commit(changes) });
    expect(workspace.warnings.join()).toContain("setup reads src/a");
    return (await workspace.out("cat bundle; echo; cat stamp")).split("\n");
  };
  const first = await seen({});
  expect(await seen({ "docs/x": "other", "docs/y": "" })).toEqual(first);
  expect((await seen({ "src/a": "2" }))[0]).toBe("2");
  expect((await seen({ "src/b": "3" }))[0]).toBe("23");
  expect(await seen({ "src/a": "1", "src/b": null })).toEqual(first);
});

test.each([
  ["the command", "[ ! -f conf/extra ] || touch found"],
  ["a script", "sh scripts/install.sh"],
])("a file that %s only looks for is noticed when it comes and when it goes", async (_, looks) => {
  const files = {
    "conf/other": "",
    "scripts/install.sh": 'EXTRA=conf/extra; if [ -e "$EXTRA" ]; then touch found; fi',
  };
  const project = await makeProject(files, { setup: `${looks}; ${STAMP}` });
  const seen = async (changes) =>
    (await project.open({ commit: await project.commit(changes) })).out("cat stamp; find . -name found");
  const first = await seen({});
  expect(await seen({ "conf/unrelated": "" })).toBe(first);
  expect(await seen({ "conf/extra": "" })).toContain("found");
  expect(await seen({ "conf/extra": null })).toBe(first);
});

test("installing again commits nothing that setup wrote, unless it is claimed by name", async () => {
  const project = await makeProject({ built: "", mine: "", named: "" }, { setup: "date +%N | tee built named >new" });
  const workspace = await project.open({ claims: ["named"] });
  await workspace.out("echo mine >mine");
  await workspace.installDependencies();
  expect(await workspace.changed()).toEqual(["mine", "named"]);
});

test("a changed manifest installs again, and a failure is reported but not kept", async () => {
  const project = await makeProject(
    { "package.json": "ok" },
    { setup: `${STAMP}; cat stamp; grep -q ok package.json` },
  );
  const stampOf = async (commit) => (await project.open({ commit })).out("cat stamp");
  expect(await stampOf(project.base)).toBe(await stampOf(await project.commit({ "a.js": "" })));
  expect(await stampOf(project.base)).not.toBe(await stampOf(await project.commit({ "package.json": "ok too" })));

  const commit = await project.commit({ "package.json": "bad" });
  const [first, waiting] = await Promise.all([project.open({ commit }), project.open({ commit })]);
  const second = await project.open({ commit });
  expect(waiting.setupFailure).toEqual(first.setupFailure);
  expect(first.setupFailure).toEqual({ step: "setup", output: expect.stringMatching(/^\d+$/) });
  expect(second.setupFailure.output).not.toBe(first.setupFailure.output);
  expect(await first.out("cat package.json")).toBe("bad");
  expect((await project.open({ commit, dependencies: false })).setupFailure).toBeNull();
});

test("Go and Cargo build offline from what setup fetched", async () => {
  const project = await makeProject(
    {
      "go.mod": "module example.com/app\n\ngo 1.21\n",
      "main.go": 'package main\n\nimport _ "github.com/google/uuid"\n',
      "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "=1.0.11"\n',
      "src/main.rs": 'fn main() { println!("{}", itoa::Buffer::new().format(7)); }',
    },
    { setup: "go mod download && cargo fetch" },
  );
  const workspace = await project.open();
  expect(await workspace.out("cargo run -q")).toBe("7");
  await workspace.out("go mod edit -require github.com/google/uuid@v1.6.0");
  expect(await workspace.installDependencies()).toMatchObject({ exitCode: 0 });
  expect(await workspace.out("go list -deps . | grep uuid")).toBe("github.com/google/uuid");
  expect(await workspace.changed()).toEqual(["go.mod", "go.sum"]);
});

test("an abort during setup rejects with its reason, and the next workspace installs", async () => {
  const project = await makeProject({ a: "" }, { setup: 'echo started; [ -z "$(cat a)" ] && sleep 999; true' });
  const controller = new AbortController();
  const onSetupOutput = () => controller.abort(new Error("cancelled"));
  await expect(project.open({ signal: controller.signal, onSetupOutput })).rejects.toThrow("cancelled");
  const commit = await project.commit({ a: "go" });
  expect((await project.open({ commit, sharedCommit: commit })).setupFailure).toBeNull();
});
