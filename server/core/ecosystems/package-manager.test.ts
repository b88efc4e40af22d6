import { expect, test } from "vitest";
import { ECOSYSTEMS } from ".";
import { fileMatcher } from "./paths";
import { declaredDependencies } from "./structure/declared-dependencies";
import { compareVersions } from "./versions";

/** The commands that a change runs, and the manifest as it leaves it. The first file is the manifest. */
async function change(files, request, printed = "", shown = undefined) {
  const [path] = Object.keys(files);
  const texts = new Map(Object.entries(files));
  const { manager, index } = ECOSYSTEMS.find(({ packages }) => fileMatcher(packages.manifests)(path)).packages;
  const commands = [];
  const declared = declaredDependencies(path, files[path]);
  await manager.change(
    { add: [], remove: [], isDev: false, ...request },
    {
      path,
      setup: "install -e .[test]",
      manifests: texts,
      has: (file) => texts.has(file),
      declared: (name) => declared.filter((each) => !name || each.name === index.normalName(name)),
      run: async (command) => (commands.push(command.replace(/^env( -u \w+)+ /, "").trim()) ? printed : ""),
      runSetup: async () => void commands.push("SETUP"),
      read: async (file) => texts.get(file),
      write: async (file, text) => void texts.set(file, text),
      newest: async () => "9.0.0",
    },
  );
  return [commands, texts.get(shown ?? path)];
}

const add = [{ name: "a" }, { name: "b", version: ">=1 <2" }];

test.each([
  ["pnpm-lock.yaml", "", "pnpm add --config.ignore-workspace-root-check=true"],
  ["yarn.lock", "1.22.0", "yarn add --ignore-workspace-root-check"],
  ["yarn.lock", "4.1.0", "yarn add"],
  ["bun.lock", "", "bun add"],
])("beside %s, a package keeps its section and its pin", async (lockfile, version, start) => {
  const files = { "app/package.json": '{"dependencies":{"a":"1.0.0","c":"^1"}}', [lockfile]: "" };
  const [commands] = await change(files, { add, isDev: true }, version);
  expect(commands.slice(-2).map((command) => command.replace("--save-", "--"))).toEqual([
    `${start} a@latest --exact`,
    `${start} 'b@>=1 <2' --dev`,
  ]);
});

test("a list of requirements keeps its form, spellings, extras and markers", async () => {
  const files = { "requirements.txt": "\uFEFF# Ours\r\nA_a[x]==1; os_name=='nt' # why\r\nold==1\r\n" };
  const request = {
    add: [
      { name: "a-a", features: ["y"] },
      { name: "b", version: "2" },
    ],
    remove: ["Old"],
  };
  expect(await change(files, request, "Available versions: 3.1, 3.0")).toEqual([
    ["pip index versions a-a", "pip uninstall --quiet --yes Old", "SETUP"],
    "\uFEFF# Ours\r\nA_a[x,y]==3.1; os_name=='nt' # why\r\nb==2.*\r\n",
  ]);
  await expect(change({ "requirements.txt": "a==1 --hash=sha256:0" }, { add })).rejects.toThrow("holds hashes");
});

test("a compiled list keeps its header and its line endings", async () => {
  const files = { "requirements.in": "a\r\n", "requirements.txt": "# pip-compile\r\na==1\r\n" };
  // Nothing is compiled here, so the header that is put back shows twice.
  const [, compiled] = await change(files, { add: [{ name: "a", version: "1" }] }, "", "requirements.txt");
  expect(compiled).toBe("# pip-compile\r\n# pip-compile\r\na==1\r\n");
});

test("uv's upgrade allows every locked version, and a package for tests goes where set-up installs from", async () => {
  const manifest = (range) => `[project]\ndependencies = ["a${range}"]\noptional-dependencies.test = []\n`;
  const lock = ["10.0", "9.0"].map((version) => `[[package]]\nname = "a"\nversion = "${version}"\n`).join("");
  const request = { add: [{ name: "a" }, { name: "b", version: "1.0.0" }], isDev: true };
  expect(await change({ "pyproject.toml": manifest("<2"), "uv.lock": lock }, request)).toEqual([
    ["uv add b==1.0.0 --optional test --frozen", "uv lock --upgrade-package a --upgrade-package b", "uv lock", "SETUP"],
    manifest(">=9.0"),
  ]);
});

test("PDM changes a package in its group, and puts one for tests where set-up installs it", async () => {
  const pdm = { "pyproject.toml": '[tool.pdm.dev-dependencies]\ndoc = ["a"]\ntest = ["b"]\n', "pdm.lock": "" };
  expect((await change(pdm, { add: [{ name: "c", version: "2" }], remove: ["a"], isDev: true }))[0]).toEqual([
    "pdm remove --no-sync --dev --group doc a",
    "pdm add --no-sync --dev --group test 'c==2.*'",
    "pip uninstall --quiet --yes a",
    "SETUP",
  ]);
});

test("Poetry and Cargo upgrade a package where it is", async () => {
  const poetry = { "pyproject.toml": '[tool.poetry.group.docs.dependencies]\na = "1"\n' };
  expect((await change(poetry, { add: [{ name: "a" }] }))[0]).toEqual([
    "poetry add --no-interaction a@latest --group docs",
  ]);
  const cargo = (version) =>
    `[workspace.dependencies]\na = { version = "${version}" }\n[build-dependencies]\nb = "1"\n`;
  expect(await change({ "Cargo.toml": cargo("1") }, { add })).toEqual([
    ["cargo add 'b@>=1 <2' --build", "cargo fetch"],
    cargo("9.0.0"),
  ]);
});

test("a module that is asked for by name is a direct dependency", async () => {
  const mod = (note) => `module m\nrequire x.io/a v1.0.0${note}\nrequire x.io/b v1.0.0 // indirect\n`;
  expect(await change({ "go.mod": mod(" // indirect") }, { add: [{ name: "x.io/a/sub", version: "1.0.0" }] })).toEqual([
    ["go get x.io/a/sub@v1.0.0", "go mod download"],
    mod(""),
  ]);
});

test("versions sort as their registries sort them", () => {
  const versions = ["v0.9.0", "0.10", "1.0.0-beta.2", "1.0.0-beta.10", "1.0rc1", "1.0.0", "1.0.post1", "2.0.0+build"];
  expect(versions.toReversed().sort(compareVersions)).toEqual(versions);
});
