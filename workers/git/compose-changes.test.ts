import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { SEEDS } from "@/e2e/support/assert-property";
import { commitFiles, git, makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { openRepository } from "./open-repository";
import { runGit } from "./run-git";
import { writeCommits } from "./write-commits";

vi.mock("./run-git", async (original) => {
  const real = await original();
  const runGit = vi.fn(real.runGit);
  return { ...real, runGit, gitText: async (options) => (await runGit(options)).stdout.toString().trimEnd() };
});
process.env.MILLWRIGHT_HOME = tempDir();

const at = 1_700_000_000_000;
const lines = (first = "1", last = "9") => `${first}\n2\n3\n4\n5\n6\n7\n8\n${last}\n`;

async function start(files) {
  const origin = await makeRepo(files);
  const repository = await openRepository({ origin });
  const onto = (await repository.fetch()).commit;
  return {
    origin,
    repository,
    onto,
    async change(key, edits, base = onto) {
      await git(origin, "checkout", "-qB", key, base);
      await commitFiles(origin, edits);
      return { key, base, commit: (await repository.fetch(key)).commit, message: `Do ${key} é` };
    },
    read: async (commit, path) => (await repository.readFiles(commit, [path])).get(path)?.toString(),
  };
}

test("makes one commit for each change, the same every time", async () => {
  const { repository, onto, change, read } = await start({ a: lines(), old: lines("old") });
  const first = await change("first", { a: lines("top"), old: null, moved: lines("old") });
  const changes = [first, await change("next", { b: "b" }, first.commit)];
  changes.push(await change("other", { a: lines("1", "end"), old: lines("old", "edited") }));
  const composed = await repository.compose({ onto, changes, at });

  expect(composed).toMatchObject({ conflict: null, lockfiles: null });
  expect(await read(composed.commit, "a")).toBe(lines("top", "end"));
  expect(await read(composed.commit, "moved")).toBe(lines("old", "edited"));
  expect(await repository.listFiles(composed.commit)).toEqual(["a", "b", "moved"]);
  expect(await git(repository.gitDir, "log", "--format=%s|%an|%ct", `${onto}..${composed.commit}`)).toBe(
    ["other", "next", "first"].map((key) => `Do ${key} é|Millwright|1700000000`).join("\n"),
  );
  expect(await repository.compose({ onto, changes, at })).toEqual(composed);
  expect((await repository.compose({ onto, changes: [], at })).commit).toBe(onto);
});

test("stops at the first conflict, with markers", async () => {
  const { repository, onto, change, read } = await start({ "é a": lines() });
  const changes = [await change("x", { "é a": lines("x") }), await change("y", { "é a": lines("y") })];
  const composed = await repository.compose({ onto, changes: [...changes, await change("z", { z: "z" })], at });
  expect(composed.conflict).toEqual({ key: "y", files: ["é a"] });
  expect(await read(composed.commit, "é a")).toMatch(/^<{7}.*\nx\n={7}\ny\n>{7}/);
  expect(await read(composed.commit, "z")).toBeUndefined();
});

test("stops at a lockfile that both sides changed, which holds git's merge or else the standing side", async () => {
  const { repository, onto, change, read } = await start({ "yarn.lock": lines(), "go.sum": lines(), a: lines() });
  const x = await change("x", { "yarn.lock": lines("x"), "go.sum": lines("x") });
  const y = await change("y", { "yarn.lock": lines("1", "y"), "go.sum": lines("y"), a: lines("y") });
  const composed = await repository.compose({ onto, changes: [x, y, await change("z", { z: "z" })], at });
  const merged = await repository.merge({ ours: y.commit, theirs: x.commit, message: "Merge", at });
  for (const result of [composed, merged]) {
    const lockfiles = { paths: ["go.sum", "yarn.lock"], base: onto, incoming: y.commit };
    expect(result).toMatchObject({ conflict: null, lockfiles });
    const texts = await Promise.all(["yarn.lock", "go.sum", "a", "z"].map((path) => read(result.commit, path)));
    expect(texts).toEqual([lines("x", "y"), lines("x"), lines("y"), undefined]);
  }
  expect(composed.laid).toBe(2);
  expect(await git(repository.gitDir, "log", "-1", "--format=%P", merged.commit)).toBe(`${y.commit} ${x.commit}`);
});

test("manifests merge by structure, and two versions of one package conflict even where git sees none", async () => {
  const list = (first, last) => `${first}a\nb\nc\nd\n${last}`;
  const { repository, onto, change, read } = await start({ "é/requirements.txt": list("", "") });
  const changed = (key, text) => change(key, { "é/requirements.txt": text });
  const standing = await changed("x", list("", "y==1\n"));
  for (const [text, files, merged] of [
    [list("", "x==1\n"), undefined, /^a\nb\nc\nd\nx==1\ny==1\n$/],
    [list("y==2\n", ""), ["é/requirements.txt"], /^<{7} \w{40}\ny==1\n={7}\ny==2\n>{7} \w{40}\n/m],
  ]) {
    const incoming = await changed(files ? "clashing" : "beside", text);
    for (const { commit, conflict } of [
      await repository.compose({ onto, changes: [standing, incoming], at }),
      await repository.merge({ ours: incoming.commit, theirs: standing.commit, message: "Merge", at }),
    ]) {
      expect(conflict?.files).toEqual(files);
      expect(await read(commit, "é/requirements.txt")).toMatch(merged);
    }
  }
});

test("where a conflict can have no markers, what the standing side deleted or wrote stays so", async () => {
  const binary = (byte) => Buffer.from([0, byte]);
  const files = { edited: lines("edited"), renamed: lines("renamed"), "yarn.lock": lines(), image: binary(1) };
  const { repository, onto, change, read } = await start(files);
  const standing = await change("x", { edited: null, renamed: null, "yarn.lock": null, image: binary(2) });
  const edits = { edited: lines("y"), renamed: null, "é moved": files.renamed, "yarn.lock": lines("y") };
  const incoming = await change("y", { ...edits, image: binary(3) });
  const merged = await repository.merge({ ours: incoming.commit, theirs: standing.commit, message: "Merge", at });
  for (const { commit, conflict } of [await repository.compose({ onto, changes: [standing, incoming], at }), merged]) {
    expect(conflict.files).toEqual(["edited", "image", "yarn.lock", "é moved"]);
    expect([await repository.listFiles(commit), await read(commit, "image")]).toEqual([["image"], "\0\x02"]);
  }
});

test("finds what a change would bring back after a rewrite, and not what is still to be found elsewhere", async () => {
  const [shared, secret, key] = ["import fs from 'fs';\n", "token = 'abcdefgh';\n", Buffer.from([0, 1, 2])];
  const files = { config: `${secret}port = 1;\n`, "key.bin": key, gone: shared, other: `${shared}more\n` };
  const { repository, onto: base, change, read } = await start(files);
  const rewritten = (await change("scrubbed", { config: "port = 1;\n", "key.bin": null, gone: null })).commit;
  const own = { config: `${secret}port = 2;\n`, "copy.bin": key, moved: `${secret}mine\n`, honest: `${shared}mine\n` };
  const { commit, conflict } = await repository.compose({ onto: rewritten, changes: [await change("own", own)], at });
  const rewrites = [{ base, commit: rewritten }];
  const restored = await repository.findRestored({ rewrites, onto: rewritten, commit, conflicts: conflict.files });
  expect([...restored.keys()]).toEqual(["config", "copy.bin", "moved"]);
  const clean = await repository.amend(commit, restored);
  expect(await read(clean, "config")).toMatch(/^<{7}.*\nport = 1;\n={7}\nport = 2;\n>{7}/);
  expect([await read(clean, "copy.bin"), await read(clean, "moved")]).toEqual([undefined, "mine\n"]);
  expect(await git(repository.gitDir, "log", "-1", "--format=%P %s", clean)).toBe(`${rewritten} Do own é`);
});

test("an import or a reformatted line is not taken for removed content", async () => {
  const [imports, old] = ['const os = require("node:os");\nfrom json import loads\n', "log('started')\n"];
  const secret = 'import "https://user:abcdefgh@example.com/a.js";\n';
  const { repository, onto: base, change } = await start({ tidied: `${imports}x\n`, styled: old, loader: secret });
  const onto = (await change("amended", { tidied: "x\n", styled: 'log("started");\n', loader: "" })).commit;
  const { commit } = await change("own", { tidied: `${imports}y\n`, a: imports, b: `${old}y`, c: `${secret}y` }, onto);
  const restored = await repository.findRestored({ rewrites: [{ base, commit: onto }], onto, commit });
  expect([...restored.keys()]).toEqual(["c"]);
});

test("a file that was deleted before the rewrite counts as removed, unless its history was kept", async () => {
  const secret = "token = 'abcdefgh';\n";
  const { repository, change } = await start({ secret, other: "x" });
  const own = await change("own", { copy: secret });
  const base = (await change("deleted", { secret: null })).commit;
  const head = (await repository.merge({ ours: own.commit, theirs: base, message: "Merge", at })).commit;
  async function restoredOn(parents) {
    const onto = await repository.commit({ tree: await repository.treeOf(base), parents, message: "Again", at });
    const rewrites = [{ base, commit: onto, head }];
    return [...(await repository.findRestored({ rewrites, onto, commit: head })).keys()];
  }
  expect([await restoredOn([]), await restoredOn([own.base])]).toEqual([["copy"], []]);
});

test("a merge names its conflict, and the change that settles it keeps the second parent", async () => {
  const { repository, change } = await start({ a: lines() });
  const [ours, theirs] = [(await change("x", { a: lines("x") })).commit, (await change("y", { a: lines("y") })).commit];
  const merged = await repository.merge({ ours, theirs, message: "Merge", at });
  expect(merged.conflict).toEqual({ key: theirs, files: ["a"] });
  const settled = { ...(await change("fix", { a: lines("xy") }, ours)), mergeParent: theirs };
  const { commit } = await repository.compose({ onto: ours, changes: [settled], at });
  expect(await repository.isAncestor(theirs, commit)).toBe(true);
});

test("carries odd names, modes, links, submodules and binary files as they are", async () => {
  const { origin, repository, onto, change } = await start({
    ".gitattributes": "* merge=union\n",
    dir: "file",
    run: "x",
  });
  writeFileSync(Buffer.from(join(origin, "latin-\xe9"), "latin1"), "not UTF-8");
  await git(origin, "clone", "-q", origin, "module");
  const odd = await change("odd", {
    dir: null,
    'dir/é "q"\\ \n.txt': "a\r\nb\r\n",
    ":(glob)*": Buffer.from([0, 255, 1]),
    link: { symlink: "../outside" },
    run: { executable: "x" },
  });
  const composed = await repository.compose({ onto, changes: [odd], at });
  expect(composed.tree).toBe(await git(origin, "rev-parse", "odd^{tree}"));
});

test("200 changes cost three processes, and one when composed again", async () => {
  const { repository, onto } = await start({ a: "a" });
  const blob = await git(repository.gitDir, "rev-parse", `${onto}:a`);
  const drafts = Array.from({ length: 200 }, (_, n) => ({
    parents: [onto],
    edits: [{ path: `src/${n}`, after: `100644 ${blob}` }],
    message: `${n}`,
    at,
  }));
  const changes = (await writeCommits(repository.gitDir, drafts)).map(({ commit }, n) => ({
    key: `${n}`,
    base: onto,
    commit,
    message: `${n}`,
  }));
  runGit.mockClear();
  await repository.compose({ onto, changes, at });
  expect(runGit).toHaveBeenCalledTimes(3);
  const { commit } = await repository.compose({ onto, changes, at });
  expect(runGit).toHaveBeenCalledTimes(4);
  expect(await repository.listFiles(commit)).toHaveLength(201);

  const absent = { ...changes[0], commit: "1".repeat(40) };
  await expect(repository.compose({ onto, changes: [absent, ...changes], at })).rejects.toThrow();
});

test("agrees with git's own merge on random changes", async () => {
  const texts = { p: lines(), q: lines("q"), r: lines("1", "r"), s: "other\n" };
  const { repository, onto } = await start({ ...texts, "d/p": "deep\n" });
  const { gitDir } = repository;
  const blobs = (await git(gitDir, "rev-parse", ...Object.keys(texts).map((name) => `${onto}:${name}`))).split("\n");
  const edit = fc.record({
    path: fc.constantFrom("p", "p", "s", "d", "d/p", "d/n", "n", "n/x", "p/x"),
    after: fc.constantFrom(null, `100755 ${blobs[0]}`, ...blobs.map((blob) => `100644 ${blob}`)),
  });
  const side = fc.array(edit, { minLength: 1, maxLength: 2 });
  const property = fc.asyncProperty(side, side, async (...sides) => {
    const made = await writeCommits(
      gitDir,
      sides.map((edits, n) => ({ parents: [onto], edits, message: `${n}`, at })),
    );
    const changes = made.map(({ commit }, n) => ({ key: `${n}`, base: onto, commit, message: "m" }));
    const composed = await repository.compose({ onto, changes, at });
    const args = ["-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", made[0].commit, made[1].commit];
    expect(composed.conflict ? "conflict" : composed.tree).toBe(await git(gitDir, ...args).catch(() => "conflict"));
  });
  for (const seed of SEEDS) await fc.assert(property, { seed, numRuns: 20 });
});
