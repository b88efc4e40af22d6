import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { openRepository } from "@/workers/git/open-repository";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "../support/git-fixture";

process.env.MILLWRIGHT_HOME = tempDir();
afterEach(() => vi.unstubAllEnvs());
const branch = "main";

/** A commit on the origin's tip that only Millwright's copy holds. */
async function prepare(origin, files) {
  const repository = await openRepository({ origin });
  const base = (await repository.fetch()).commit;
  const work = tempDir();
  await git(work, "clone", "--quiet", "--branch", branch, origin, ".");
  const commit = await commitFiles(work, files);
  await git(work, "push", "--quiet", repository.gitDir, `HEAD:refs/work/${commit}`);
  return { repository, base, commit };
}

/** Has a shell line run just before each git command that starts with `command`. */
async function justBefore(command, line) {
  const folder = tempDir();
  const real = execFileSync("sh", ["-c", "command -v git"]).toString().trim();
  const script = `#!/bin/sh\n[ "$1" = ${command} ] && (unset GIT_DIR; ${line})\nexec ${real} "$@"\n`;
  await writeFiles(folder, { git: { executable: script } });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
}

test("merges into one repository take turns, by whatever path it is reached", async () => {
  const origin = await makeRepo(Object.fromEntries(Array.from({ length: 3_000 }, (_, n) => [`data/${n}`, `${n}\n`])));
  const [link, linked] = [join(tempDir(), "link"), join(tempDir(), "linked")];
  symlinkSync(origin, link);
  await git(origin, "worktree", "add", "--quiet", "--no-checkout", "-b", "side", linked);
  const runs = await Promise.all([origin, link, linked].map((path, n) => prepare(path, { [`run-${n}`]: "x" })));
  const merges = join(tempDir(), "merges");
  await justBefore("merge", `echo began >> ${merges}`);
  const results = await Promise.all(
    runs.map(({ repository, ...target }) => repository.advanceDefault({ ...target, branch })),
  );
  expect(await git(origin, "status", "--porcelain")).toBe("");
  expect(readFileSync(merges, "utf8"), "no other merge touches the checkout").toBe("began\n");
  expect(results.map(({ outcome }) => outcome).sort()).toEqual(["merged", "moved", "moved"]);
});

test("a turn that a dead process left behind lapses", async () => {
  const origin = await makeRepo({ a: "a" });
  const { repository, ...target } = await prepare(origin, { b: "b" });
  const lock = join(origin, ".git", "millwright-merge.lock");
  mkdirSync(lock);
  utimesSync(lock, 1, 1);
  expect(await repository.advanceDefault({ ...target, branch })).toEqual({ outcome: "merged" });
});

test.each([
  ["before the look", null],
  ["while the objects are sent", "unpack-objects"],
  ["as the checkout is moved", "merge"],
])("a rewind %s is not undone", async (_, command) => {
  const origin = await makeRepo({ a: "a" });
  const earlier = await git(origin, "rev-parse", "HEAD");
  await commitFiles(origin, { removed: "x" });
  const { repository, ...target } = await prepare(origin, { b: "b" });
  if (command) await justBefore(command, `git -C ${origin} reset --quiet --hard ${earlier}`);
  else await git(origin, "reset", "--quiet", "--hard", earlier);
  expect(await repository.advanceDefault({ ...target, branch })).toEqual({ outcome: "moved", commit: earlier });
  expect([await git(origin, "ls-files"), await git(origin, "status", "--porcelain")]).toEqual(["a", ""]);
});

test("the command for a merge by hand does nothing after a rewind", async () => {
  const origin = await makeRepo({ a: "a" });
  await commitFiles(origin, { removed: "x" });
  const { repository, ...target } = await prepare(origin, { b: "b" });
  await writeFiles(origin, { a: "mine" });
  const { command } = await repository.advanceDefault({ ...target, branch });
  await git(origin, "reset", "--quiet", "--hard", "HEAD~");
  expect(spawnSync("sh", ["-c", command]).status).toBe(1);
  expect(await git(origin, "ls-files")).toBe("a");
});

test("at a URL, a rewind between the look and the push is not undone, and a deleted branch is not made again", async () => {
  const checkout = await makeRepo({ a: "a" });
  const earlier = await git(checkout, "rev-parse", "HEAD");
  await commitFiles(checkout, { removed: "x" });
  const bare = tempDir();
  await git(checkout, "clone", "--quiet", "--bare", ".", bare);
  // In place of ssh, the command for the other end runs here.
  vi.stubEnv("GIT_SSH_COMMAND", `sh -c 'unset GIT_DIR; eval "$2"' --`);
  vi.stubEnv("GIT_SSH_VARIANT", "simple");
  const repository = await openRepository({ origin: `ssh://git@localhost${bare}` });
  const base = (await repository.fetch()).commit;
  const commit = await repository.commit({
    tree: await repository.treeOf(base),
    parents: [base],
    message: "Run",
    at: 0,
  });

  await justBefore("push", `git -C ${bare} update-ref refs/heads/main ${earlier}`);
  expect(await repository.advanceDefault({ commit, branch, base })).toEqual({ outcome: "moved", commit: earlier });
  await git(bare, "update-ref", "-d", "refs/heads/main");
  expect(await repository.advanceDefault({ commit, branch, base })).toEqual({ outcome: "moved", commit: null });
  expect(await git(bare, "branch")).toBe("");
});
