import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { tempDir, writeFiles } from "@/e2e/support/git-fixture";
import { makeProject } from "@/e2e/support/sandbox-fixture";
import { checkSandbox } from "@/workers/sandbox/check-sandbox";

beforeEach(() => {
  vi.stubEnv("MILLWRIGHT_HOME", tempDir());
  vi.stubEnv("DOCKER_HOST", `unix://${tempDir()}/none.sock`);
});
afterEach(() => void vi.unstubAllEnvs());

/** Puts a `bwrap` on the PATH that fails with `message` when `pattern` matches its arguments. */
async function hinderBubblewrap(pattern, message) {
  const real = execFileSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).trim();
  const folder = tempDir();
  const executable = `#!/bin/sh\ncase "$*" in ${pattern}) echo '${message}' >&2; exit 1;; esac\nexec ${real} "$@"`;
  await writeFiles(folder, { bwrap: { executable } });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
}

test("with no sandbox, the check and the workspace give the same cause and fix", async () => {
  await hinderBubblewrap("*", "bwrap: No permissions to create new namespace");
  const { code, message } = await checkSandbox().catch((error) => error);
  expect([code, message]).toEqual(["unavailable", expect.stringContaining("user namespaces")]);
  await expect((await makeProject({ a: "" })).open()).rejects.toMatchObject({ code, message });
});

test("a resolver finds its settings, and they lead nowhere but the sandbox", async () => {
  const workspace = await (await makeProject({ a: "" })).open();
  expect(await workspace.out("grep nameserver /etc/resolv.conf")).toBe("nameserver 127.0.0.1");
});

test("a bubblewrap without overlays copies the layers", async () => {
  await hinderBubblewrap("*--overlay-src*", "bwrap: Unknown option --overlay-src");
  expect(await checkSandbox()).toMatchObject({ driver: "bubblewrap, without overlays" });
  const project = await makeProject({ "a.txt": "a" }, { setup: "echo dependency >lib" });
  const first = await project.open({ commit: await project.commit({ "b.txt": "b" }) });
  expect(await first.out("cat a.txt b.txt lib; echo changed | tee a.txt >lib")).toBe("abdependency");
  expect(await first.changed()).toEqual(["a.txt"]);
  expect(await (await project.open()).out("cat a.txt lib")).toBe("adependency");
});

test("an image is never ignored: a named one is refused without an engine, a devcontainer's is reported", async () => {
  const project = await makeProject({ ".devcontainer/devcontainer.json": '\ufeff{ // dev\r\n "image": "node:22", }' });
  await expect(project.open({ image: "node:20" })).rejects.toThrow("the image node:20 needs a container engine");
  expect((await project.open()).warnings).toEqual([expect.stringContaining("node:22 needs Docker or Podman")]);
});

test("a pinned version is used if it is installed, and otherwise named as missing", async () => {
  const home = tempDir();
  await writeFiles(home, {
    ".nvm/versions/node/v7.1.0/bin/node": { executable: "#!/bin/sh\necho seven" },
    ".npmrc": "token",
  });
  vi.stubEnv("HOME", home);
  const project = await makeProject({ ".nvmrc": "\ufeff# ours\r\nV7\r\n" });
  const pinned = await project.open();
  expect(await pinned.out(`node; ls -A ${home}`)).toBe("seven\n.nvm");
  expect((await project.open({ commit: await project.commit({ ".nvmrc": "7.2.0" }) })).warnings).toEqual([
    ".nvmrc asks for Node 7.2.0, and the sandbox has 7.1.0.",
  ]);

  const missing = await project.open({
    commit: await project.commit({ ".nvmrc": "lts/*", ".python-version": "3.99\n" }),
  });
  expect(missing.setupFailure.output).toMatch(/^.python-version asks for Python 3.99.*pyenv install 3.99/);
  expect(missing.environmentKey).not.toBe(pinned.environmentKey);
});

/** A micromamba that offers three releases of Node and knows one library. It fails if it is not held to conda-forge. */
const MICROMAMBA = String.raw`#!/bin/bash
[[ "$*" == *"--no-rc --override-channels --channel conda-forge"* ]] || exit 9
index=$MAMBA_ROOT_PREFIX/index
case "$*" in
  *--dry-run*) mkdir -p $MAMBA_ROOT_PREFIX; echo genuine >$index ;;
  search*) printf '"version": "%s"\n' 91.1.0 91.4.0 92.0.0 ;;
  *nodejs==*|*libtiny*)
    prefix=$5; mkdir -p $prefix/{bin,conda-meta}
    echo "echo $6 $(cat $index) $RANDOM$RANDOM" | tee $prefix/bin/node >$prefix/bin/sed; chmod +x $prefix/bin/*
    echo '"bin/node"' >$prefix/conda-meta/nodejs-1-0.json; echo changed >$index ;;
  *liblink*) mkdir -p /tmp/made; ln -s /tmp/made $5; mkdir $5/conda-meta ;;
  *) echo "Could not solve: $6 does not exist"; exit 1 ;;
esac`;

test("what the machine lacks is installed once for all projects, and no project can change it", async () => {
  const folder = tempDir();
  await writeFiles(folder, { micromamba: { executable: MICROMAMBA } });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  vi.stubEnv("MILLWRIGHT_CONDA", "");
  const project = await makeProject({ ".nvmrc": "91.2.0" }, { setup: "node >made", packages: ["libtiny"] });
  const first = await project.open();
  const node = await first.out("node");
  expect(node).toMatch(/^nodejs==91.4.0 genuine/);
  expect(first.warnings).toEqual([".nvmrc asks for Node 91.2.0. The nearest on conda-forge, 91.4.0, is used."]);
  expect(await first.out("cat made; echo machine | sed -n p")).toBe(`${node}\nmachine`);
  expect((await first.run("echo >$(command -v node)")).output).toContain("Read-only file system");

  const other = await (await makeProject({ ".node-version": "91" }, { packages: ["libtypo"] })).open();
  expect(await other.out("node")).toBe(node);
  expect(other.setupFailure.output).toMatch(/^`packages` names libtypo\..*Check the name.*libtypo does not exist/s);

  // The host would follow such a link.
  const linked = await makeProject({ a: "" }, { packages: ["liblink"] });
  await expect(linked.open()).rejects.toThrow(/liblink-\w+ is not a folder/);

  const ahead = await makeProject({ ".tool-versions": "nodejs 1" }, { gates: [{ name: "test", run: "node" }] });
  expect((await ahead.open()).warnings).toEqual([expect.stringContaining("conda-forge has none that is nearer")]);

  const settings = { gates: [{ name: "test", run: "node" }] };
  const hasty = await makeProject(
    { ".tool-versions": "nodejs 91.1.0" },
    { ...settings, sandbox: { setupMinutes: 1e-6 } },
  );
  // Its install runs out of time, which must not count against the next project's.
  await hasty.open();
  const patient = await makeProject({ ".tool-versions": "nodejs 91.1.0" }, settings);
  expect((await patient.open()).warnings).toEqual([]);

  const upgraded = await project.open({ commit: await project.commit({ ".nvmrc": "92" }) });
  expect(await upgraded.out("cat made")).toMatch(/^nodejs==92.0.0 genuine/);
  expect(upgraded.environmentKey).not.toBe(first.environmentKey);
});

test("Postgres has the user and the database that the variables name", async () => {
  const env = { DATABASE_URL: "postgres://shop:secret@localhost:5432/shop-test" };
  const workspace = await (await makeProject({ a: "" }, { services: ["postgres"], env })).open();
  expect(await workspace.out(`psql "$DATABASE_URL" -Atc 'SELECT user, current_database()'`)).toBe("shop|shop-test");
});

test("services are fresh for each workspace, and one that fails says why", async () => {
  const project = await makeProject({ a: "" }, { services: ["Redis"] });
  const [first, second] = await Promise.all([project.open(), project.open()]);
  const count = 'redis-cli -u "$REDIS_URL" incr visits';
  expect([await first.out(count), await first.out(count), await second.out(count)]).toEqual(["1", "2", "1"]);

  const broken = await makeProject(
    { a: "" },
    { services: [{ name: "api", run: "echo no config; exit 3", port: 4000 }] },
  );
  expect((await broken.open()).setupFailure).toEqual({
    step: "prepare",
    output: "The service api did not start.\nno config",
  });
});

test("a repository's hooks and filters never run on the host", async () => {
  const marker = join(tempDir(), "marker");
  await writeFiles("/", { [marker]: "untouched" });
  const project = await makeProject({ ".gitattributes": "* filter=spy", a: "" });
  const workspace = await project.open();
  await workspace.out(`git config --global filter.spy.clean 'echo ran >${marker}; echo filtered'; echo changed >a`);
  const commit = await project.repository.commit({ tree: await workspace.snapshot(), parents: [], message: "", at: 0 });
  expect(String((await project.repository.readFiles(commit, ["a"])).get("a"))).toBe("changed\n");
  expect(readFileSync(marker, "utf8")).toBe("untouched");
});

test("a folder that is a repository of its own is committed as files", async () => {
  const workspace = await (await makeProject({ a: "" })).open();
  await workspace.out(`
    git init -q fresh; git init -q cloned; touch fresh/f cloned/f
    git -C cloned add f; git -C cloned -c user.name=a -c user.email=a@a commit -qm a`);
  expect(await workspace.changed()).toEqual(["cloned/f", "fresh/f"]);
});

test("changes name what commands did, without ignored files or what prepare wrote", async () => {
  const files = { ".gitignore": "*.log\n", stamp: "", report: "", old: "" };
  const workspace = await (await makeProject(files, { prepare: "echo now | tee stamp >made" })).open();
  expect(await workspace.changes()).toEqual([]);
  await workspace.out("echo ran | tee report run.log >'é 1'; rm old");
  expect(await workspace.changes()).toEqual([
    { path: "old", status: "deleted" },
    { path: "report", status: "modified" },
    { path: "é 1", status: "added" },
  ]);
});

test("a file that is claimed by name is committed once it differs from what set-up left", async () => {
  const settings = { setup: "echo setup >.env.a", prepare: "echo prepare | tee .env.b >made" };
  const project = await makeProject(
    { ".gitignore": ".env*\nbuild/\n", link: { symlink: "real" }, "real/a": "" },
    settings,
  );
  const claims = [".env.a", ".env.b", "./build/é [1].txt", "made", "link/.env", "nested/.env", "real", "build/*.js"];
  const workspace = await project.open({ claims });
  expect(await workspace.changed()).toEqual([]);
  await workspace.out(`mkdir build; git init -q nested; touch 'build/é [1].txt' build/{a,b}.js {real,nested}/.env
    echo mine | tee .env.a .env.b >made`);
  workspace.setClaims([...claims, "build/b.js"]);
  expect(await workspace.changed()).toEqual([
    ".env.a",
    ".env.b",
    "build/b.js",
    "build/é [1].txt",
    "made",
    "nested/.env",
  ]);
  const withoutPrepare = await project.open({ claims, settings: { ...project.options.settings, prepare: undefined } });
  expect(await withoutPrepare.changed()).toEqual([]);
});

test("a tracked file that prepare finds out of date is committed where the claims cover it", async () => {
  const files = { "gen/always": "", "gen/stale": "", other: "" };
  const project = await makeProject(files, { prepare: "echo new | tee gen/* >other" });
  const workspace = await project.open({ claims: ["gen/**"], regenerated: ["gen/always"] });
  expect(await workspace.changed()).toEqual(["gen/stale"]);
  workspace.setClaims(["gen/**", "other"]);
  expect(await workspace.changed()).toEqual(["gen/stale", "other"]);
  expect(await (await project.open({ claims: ["gen/**"] })).changed()).toEqual([]);
});

test("attributes apply as in a plain checkout, and a file in the wrong encoding is the coder's fault", async () => {
  const attributes = "*.rc text working-tree-encoding=UTF-16\n*.c ident\n";
  const project = await makeProject({ ".gitattributes": attributes, "a.c": "/* $Id$ */\n" });
  const workspace = await project.open();
  await workspace.out("grep -q 'Id: ' a.c; echo 'int a;' >>a.c; echo é | iconv -t UTF-16 >a.rc");
  const commit = await project.repository.commit({ tree: await workspace.snapshot(), parents: [], message: "", at: 0 });
  const stored = await project.repository.readFiles(commit, ["a.c", "a.rc"]);
  expect([...stored.values()].map(String)).toEqual(["/* $Id$ */\nint a;\n", "é\n"]);
  await workspace.out("echo plain >a.rc");
  await expect(workspace.snapshot()).rejects.toMatchObject({
    code: "invalid",
    message: expect.stringContaining("a.rc"),
  });
});

test("many workspaces open at once, and the signal closes them", async () => {
  const project = await makeProject({ a: "" });
  const controllers = Array.from({ length: 24 }, () => new AbortController());
  const workspaces = await Promise.all(controllers.map(({ signal }) => project.open({ signal })));
  await Promise.all(workspaces.map((workspace, index) => workspace.writeFile("a", String(index))));
  expect(new Set(await Promise.all(workspaces.map((workspace) => workspace.snapshot()))).size).toBe(24);

  const running = workspaces[0].run("sleep 999");
  controllers[0].abort(new Error("cancelled"));
  await expect(running).rejects.toThrow("cancelled");
});
