import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "@/e2e/support/git-fixture";
import { makeProject, serveDuringTest } from "@/e2e/support/sandbox-fixture";
import { openRepository } from "@/workers/git/open-repository";

beforeEach(() => void vi.stubEnv("MILLWRIGHT_HOME", tempDir()));
afterEach(() => void vi.unstubAllEnvs());

const ATTRIBUTES = { ".gitattributes": "*.bin filter=lfs -text\n" };
const oidOf = (content: string) => createHash("sha256").update(content).digest("hex");
const pointerTo = (content: string) =>
  `version https://git-lfs.github.com/spec/v1\noid sha256:${oidOf(content)}\nsize ${content.length}\n`;
const stored = (content: string) => ({ [oidOf(content).replace(/^(..)(..)/, "lfs/objects/$1/$2/$&")]: content });
const submodule = (dir: string, ...args: string[]) =>
  git(dir, "-c", "protocol.file.allow=always", "submodule", ...args);

/** Records submodules without cloning them, as a stranger's commit would. */
async function link(dir: string, commit: string, urls: Record<string, string>) {
  for (const [path, url] of Object.entries(urls)) {
    mkdirSync(join(dir, path), { recursive: true });
    await git(dir, "update-index", "--add", "--cacheinfo", `160000,${commit},${path}`);
    await git(dir, "config", "-f", ".gitmodules", `submodule.${path}.path`, path);
    await git(dir, "config", "-f", ".gitmodules", `submodule.${path}.url`, url);
  }
  return commitFiles(dir, {});
}

async function fetchFrom(origin: string, request = {}) {
  const repository = await openRepository({ origin, credentials: { token: "project-token" } });
  const { commit } = await repository.fetch();
  return repository.fetchExternalFiles({ commit, target: commit, allowedHosts: [], ...request });
}

test("a checkout's submodules and LFS files reach set-up and commands, and a snapshot keeps only their pointers", async () => {
  const lib = await makeRepo({ ...ATTRIBUTES, "lib.txt": "lib ", "old.txt": "", "logo.bin": pointerTo("logo ") });
  await submodule(lib, "add", await makeRepo({ "inner.txt": "inner " }), "inner");
  await commitFiles(lib, {});
  const files = { ...ATTRIBUTES, ".gitignore": "*.o\n", "data.bin": pointerTo("data "), "plain.bin": "no pointer" };
  const setup =
    "git submodule update --init --recursive && cat 'my lib'/{lib.txt,inner/inner.txt} data.bin >'my lib/made'";
  const project = await makeProject(files, { setup });
  const { origin, repository } = project;
  await submodule(origin, "add", lib, "my lib");
  await submodule(origin, "update", "--init", "--recursive");
  await writeFiles(join(origin, ".git"), stored("data "));
  await writeFiles(join(origin, ".git/modules/my lib"), stored("logo "));
  const base = await project.commit({});

  const workspace = await project.open({ commit: base, sharedCommit: base, claims: ["**"] });
  expect(workspace.warnings.join()).not.toMatch(/submodule|LFS|changes/);
  expect(await workspace.out("cat 'my lib'/{made,logo.bin} data.bin")).toBe("lib inner data logo data");
  await workspace.out(
    "touch data.bin plain.bin 'my lib'/{logo.bin,lib.o,made}; git -C 'my lib' commit --allow-empty -m Moved",
  );
  expect(await workspace.snapshot()).toBe(await repository.treeOf(base));
  expect(await workspace.filesInSubmodules()).toEqual([]);

  await workspace.out("echo more | tee -a data.bin 'my lib'/inner/inner.txt 'my lib/new.c'; rm 'my lib/old.txt'");
  expect(await workspace.changed()).toEqual(["data.bin"]);
  expect((await workspace.filesInSubmodules()).sort()).toEqual([
    "my lib/inner/inner.txt",
    "my lib/new.c",
    "my lib/old.txt",
  ]);
  expect(await workspace.out("git restore data.bin; mv data.bin moved.bin; rm -r 'my lib'; cat moved.bin")).toBe(
    "data",
  );
  expect(await workspace.changed()).toEqual(["data.bin", "moved.bin", "my lib"]);
  expect(await git(repository.gitDir, "show", `${await workspace.snapshot()}:moved.bin`)).toBe(
    pointerTo("data ").trim(),
  );

  await commitFiles(join(origin, "my lib"), { "lib.txt": "newer ", "old.txt": null });
  await writeFiles(join(origin, ".git"), stored("other"));
  const later = await project.open({
    commit: await project.commit({ "data.bin": pointerTo("other") }),
    sharedCommit: base,
  });
  expect(await later.out("test ! -e 'my lib/old.txt'; cat 'my lib'/{lib.txt,made}")).toBe("newer newer inner other");
  expect(await later.changed()).toEqual([]);
});

test("what is missing is named with its mend, and nothing that was made without it is kept", async () => {
  const project = await makeProject({ ...ATTRIBUTES, "data.bin": pointerTo("data") }, { setup: "cp data.bin copy" });
  const without = await project.open();
  expect(without.warnings).toContainEqual(expect.stringMatching(/pointer is there for data.bin.*git lfs fetch/));
  await writeFiles(join(project.origin, ".git"), stored("data"));
  const mended = await project.open();
  expect(await mended.out("cat data.bin copy")).toBe("datadata");
  expect(mended.environmentKey).not.toBe(without.environmentKey);
});

test("missing LFS files do not count against the number of submodules", async () => {
  const pointers = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`${at}.bin`, pointerTo("lost")]));
  const [data, lib, inner, origin] = await Promise.all(
    [{ ...ATTRIBUTES, ...pointers }, { a: "" }, { b: "" }, { c: "" }].map((files) => makeRepo(files)),
  );
  const add = async (dir, path, from) =>
    link(dir, await git(from, "rev-parse", "HEAD"), { [path]: `../${basename(from)}` });
  await add(lib, "inner", inner);
  await add(origin, "data", data);
  await add(origin, "lib", lib);
  expect((await fetchFrom(origin)).submodules.map(({ path }) => path)).toEqual(["data", "lib", "lib/inner"]);
});

test("on this machine, a url reaches only a sibling, and only as the target branch has it", async () => {
  const lib = await makeRepo({ a: "a" });
  const commit = await git(lib, "rev-parse", "HEAD");
  const far = join(tempDir(), "far");
  await git(lib, "clone", "--bare", ".", far);
  const origin = await makeRepo({ shortcut: { symlink: far } });
  await git(lib, "clone", "--bare", ".", join(origin, "tracked"));
  const target = await link(origin, commit, {
    absolute: lib,
    file: `file://${lib}`,
    far: `../${far.split("/").slice(-2).join("/")}`,
    linked: "./shortcut",
    "in-tree": "./tracked",
  });
  await link(origin, commit, { sibling: `../${basename(lib)}.git` });
  const { submodules, warnings } = await fetchFrom(origin, { target });
  expect(submodules).toEqual([]);
  expect(warnings.filter((each) => /is an empty folder.*git submodule update/.test(each))).toHaveLength(5);
  expect(warnings.at(-1)).toMatch(/sibling is an empty folder. No entry of .gitmodules on the target branch/);
  expect((await fetchFrom(origin)).submodules.at(-1).path).toBe("sibling");
});

test("another server needs an admin's leave if it is private, gets no credential, and must send the right bytes", async () => {
  const requests = [];
  const contents = { [oidOf("good")]: "good", [oidOf("evil")]: "vile", [oidOf("long")]: "longer" };
  const host = await serveDuringTest(async (request, response) => {
    requests.push(request.headers.authorization);
    if (request.method === "GET") return response.end(contents[basename(request.url)]);
    const { objects } = await json(request);
    const answers = objects.map(({ oid }) => ({ oid, actions: { download: { href: `http://${host}/${oid}` } } }));
    response.end(JSON.stringify({ objects: answers }));
  });
  const pointers = Object.fromEntries(["good", "evil", "long"].map((name) => [`${name}.bin`, pointerTo(name)]));
  const huge = pointerTo("huge").replace("size 4", `size ${2 ** 40}`);
  const files = {
    ...ATTRIBUTES,
    ...pointers,
    "huge.bin": huge,
    ".lfsconfig": `\ufeff[lfs]\r\nurl = http://${host}/lfs\r\n`,
  };
  const origin = await makeRepo(files);
  await link(origin, "1".repeat(40), { lib: `https://${host}/lib.git` });
  const { warnings } = await fetchFrom(origin);
  expect(warnings[0]).toMatch(`submodule lib is an empty folder. ${host} has a private address. An admin can allow it`);
  expect(requests).toEqual([]);

  const allowed = await fetchFrom(origin, { allowedHosts: [host] });
  expect([...allowed.lfsObjects.keys()]).toEqual([oidOf("good")]);
  expect(allowed.missing.map(({ path }) => path)).toEqual(["lib", "evil.bin", "huge.bin", "long.bin"]);
  expect(requests).toEqual([undefined, undefined, undefined, undefined]);
});
