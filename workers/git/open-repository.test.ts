import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { beforeEach, describe, expect, test } from "vitest";
import { commitFiles, git, makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { probeOrigin } from "./connect-remote";
import { openRepository } from "./open-repository";

beforeEach(() => {
  process.env.MILLWRIGHT_HOME = tempDir();
});

async function cloneOf(origin, ...flags) {
  const dir = join(tempDir(), "a clone");
  await git("/", "clone", "-q", ...flags, `file://${origin}`, dir);
  return dir;
}

describe("the default branch", () => {
  const defaultOf = async (origin) => (await probeOrigin({ origin })).defaultBranch;

  test.each(["trunk", "master"])("is %s, also on a feature branch or a detached HEAD", async (branch) => {
    const origin = await makeRepo({ a: "a" }, { branch });
    expect(await probeOrigin({ origin: relative(".", origin) })).toEqual({ defaultBranch: branch, empty: false });
    await git(origin, "checkout", "-qb", "feature");
    expect(await defaultOf(origin)).toBe(branch);
    await git(origin, "checkout", "-q", "--detach");
    expect(await defaultOf(`file://${origin}/.git`)).toBe(branch);
  });

  test("is the one that a clone's or a bare repository's HEAD declares", async () => {
    const origin = await makeRepo({ a: "a" }, { branch: "v2" });
    await git(origin, "branch", "master");
    const clone = await cloneOf(origin);
    await git(clone, "checkout", "-q", "master");
    expect([await defaultOf(clone), await defaultOf(await cloneOf(origin, "--bare"))]).toEqual(["v2", "v2"]);
  });

  test("is HEAD in a clone of a tag", async () => {
    const origin = await makeRepo({ a: "a" });
    await git(origin, "tag", "v1");
    const repository = await openRepository({ origin: await cloneOf(origin, "--depth=1", "--branch=v1") });
    expect(await repository.fetch()).toEqual({ branch: "HEAD", commit: await git(origin, "rev-parse", "v1") });
  });
});

test("names what is wrong with a path", async () => {
  const origin = await makeRepo({ "src/a": "a" });
  const fails = (path) => expect(probeOrigin({ origin: path })).rejects;
  await fails(join(origin, "nope")).toThrow(/no folder at/);
  await fails(join(origin, "src/a")).toThrow(/is a file/);
  await fails(tempDir()).toThrow(/not a git repository. Name one/);
  await fails(join(origin, "src")).toThrow(`inside one. Name ${origin} itself`);
  await fails(join(await cloneOf(origin, "--bare"), "refs")).toThrow(/inside one/);
  await expect((await openRepository({ origin })).fetch("gone")).rejects.toThrow(/no branch named gone/);
});

test("says what to do about a partial clone", async () => {
  const origin = await makeRepo({ a: "old" });
  await commitFiles(origin, { a: "new" });
  await git(origin, "config", "uploadpack.allowFilter", "true");
  const repository = await openRepository({ origin: await cloneOf(origin, "--filter=blob:none") });
  await expect(repository.fetch()).rejects.toThrow(/partial clone: name its URL/);
});

test("reads files, changes and diffs as they were committed", async () => {
  const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
  const origin = await makeRepo({ "kept/old name": "1\n2\n", edit: "a\n", ".gitattributes": "*.psd filter=lfs\n" });
  const repository = await openRepository({ origin });
  const base = (await repository.fetch()).commit;
  const added = { "né\nw": "1\n2\n", "a.psd": pointer, bin: Buffer.from([0, 10, 255]), edit: "b\r\nc\r\n", empty: "" };
  await commitFiles(origin, { ...added, "kept/old name": null, "kept/link": { symlink: "/etc/passwd" } });
  const { commit } = await repository.fetch();

  const wanted = ["no\nsuch", "../x", "kept", ...Object.keys(added)];
  const expected = new Map(Object.entries(added).map(([path, content]) => [path, Buffer.from(content)]));
  expect(await repository.readFiles(commit, wanted)).toEqual(expected);
  expect(await repository.readFiles(commit, wanted)).toEqual(expected);

  const changes = await repository.changes(base, commit);
  expect(changes.map(({ path, status, added, removed }) => [path, status, added, removed])).toEqual([
    ["a.psd", "added", 3, 0],
    ["bin", "added", 0, 0],
    ["edit", "modified", 2, 1],
    ["empty", "added", 0, 0],
    ["kept/link", "added", 1, 0],
    // A rename shows on both sides, so that each is checked against the claims.
    ["kept/old name", "deleted", 0, 2],
    ["né\nw", "added", 2, 0],
  ]);

  const first = await repository.diff(base, commit, { paths: ["a.psd"] });
  expect(first).toEqual({ text: expect.stringContaining("+size 1\n"), cut: false });
  expect(await repository.diff(base, commit, { maxBytes: first.text.length })).toEqual({ ...first, cut: true });
  expect(await repository.diff(base, commit, { maxBytes: first.text.length - 1 })).toEqual({ text: "", cut: true });

  const mixed = await repository.withFiles({ commit, from: base, paths: ["edit", "bin"] });
  expect((await repository.changes(commit, mixed)).map(({ path, status }) => `${status} ${path}`)).toEqual([
    "deleted bin",
    "modified edit",
  ]);
  await expect(repository.has("--all")).rejects.toThrow(/not a commit id/);
});

test("a bundle restores a commit after the bare copy is lost, and plain git reads it", async () => {
  const origin = await makeRepo({ a: "a" });
  const first = await openRepository({ origin });
  const base = (await first.fetch()).commit;
  await git(origin, "checkout", "-qb", "work");
  await commitFiles(origin, { b: "b" });
  const bundle = await first.bundle((await first.fetch("work")).commit, [base]);

  process.env.MILLWRIGHT_HOME = tempDir();
  const second = await openRepository({ origin });
  await expect(second.unbundle(bundle)).rejects.toThrow(`needs ${base}`);
  await second.fetch("main");
  expect(await second.has(bundle.commit)).toBe(false);
  await second.unbundle(bundle);
  expect(await second.listFiles(bundle.commit)).toEqual(["a", "b"]);

  const file = join(tempDir(), "work.bundle");
  writeFileSync(file, bundle.bytes);
  expect(await git(origin, "bundle", "verify", file)).toContain(bundle.commit);
});

test("50 callers in five processes share a new copy of a shallow origin", async () => {
  const full = await makeRepo({ a: "a" });
  await commitFiles(full, { a: "b" });
  const origin = await cloneOf(full, "--depth=1");
  const outfile = join(tempDir(), "caller.mjs");
  const contents = `
    import { openRepository } from "./open-repository";
    await Promise.all(Array.from({ length: 10 }, async (_, n) => {
      const repository = await openRepository({ origin: process.argv[2] });
      const base = (await repository.fetch()).commit;
      const commit = await repository.commit({ tree: await repository.treeOf(base), parents: [base], message: "m", at: 0 });
      if (n < 2) await repository.publish({ commit, branch: "millwright/same" });
    }));`;
  await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
    platform: "node",
    format: "esm",
    outfile,
  });
  await Promise.all(Array.from({ length: 5 }, () => promisify(execFile)(process.execPath, [outfile, origin])));

  expect(await git(origin, "log", "--format=%s", "millwright/same")).toBe("m\nChange files");
  await git(origin, "fsck", "--strict");
  await git((await openRepository({ origin })).gitDir, "fsck", "--strict");
});
