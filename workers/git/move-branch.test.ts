import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "@/e2e/support/git-fixture";
import { probeOrigin } from "./connect-remote";
import { openRepository } from "./open-repository";
import { EMPTY_TREE } from "./repository";

process.env.MILLWRIGHT_HOME = tempDir();
afterEach(() => vi.unstubAllEnvs());

const branch = "trunk";
const read = (dir, path) => readFileSync(join(dir, path), "utf8");

/** An origin, and a commit on top of it that only the bare copy holds. */
async function start(files = { a: "new\n", "dir/b": "b\n" }) {
  const origin = await makeRepo(
    { a: "old\n", same: "same\n", ".gitattributes": "same filter=spy\n*.psd filter=lfs\n" },
    { branch },
  );
  const repository = await openRepository({ origin });
  const base = (await repository.fetch()).commit;
  const work = tempDir();
  await git(work, "clone", "-q", origin, ".");
  const commit = await commitFiles(work, files);
  await git(work, "push", "-q", repository.gitDir, "HEAD:refs/work/commit");
  return { origin, repository, base, commit };
}

test("publish only ever moves a branch forward, and leaves the checkout alone", async () => {
  const { origin, repository, base, commit } = await start();
  for (const each of [base, commit, commit, base]) await repository.publish({ commit: each, branch: "millwright/x" });
  expect(await git(origin, "branch", "--format=%(refname:short) %(objectname)")).toBe(
    `millwright/x ${commit}\ntrunk ${base}`,
  );
  expect([read(origin, "a"), await git(origin, "status", "--porcelain")]).toEqual(["old\n", ""]);

  const rival = await repository.commit({ tree: EMPTY_TREE, parents: [base], message: "Rival", at: 0 });
  await expect(repository.publish({ commit: rival, branch: "millwright/x" })).rejects.toThrow(/never forces/);
  await git(origin, "checkout", "-qb", "millwright/y");
  await expect(repository.publish({ commit, branch: "millwright/y" })).rejects.toThrow(/is checked out/);
  await expect(repository.publish({ commit, branch: "trunk/x" })).rejects.toThrow(/Could not write trunk\/x/);
});

test("no hook, filter or other program of the repository or the user runs", async () => {
  const { origin, repository, commit } = await start();
  const home = tempDir();
  const spy = { executable: `#!/bin/sh\necho "$0 $*" >> ${home}/ran\ncat\n` };
  const hooks = ["pre-receive", "update", "post-receive", "reference-transaction", "post-merge", "post-index-change"];
  await writeFiles(origin, Object.fromEntries(hooks.map((name) => [`.git/hooks/${name}`, spy])));
  await writeFiles(home, { spy, ".gitconfig": `[core]\nhooksPath=${origin}/.git/hooks\nfsmonitor=${home}/spy\n` });
  vi.stubEnv("HOME", home);
  vi.stubEnv("GIT_DIR", home);
  const keys = ["core.fsmonitor", "filter.spy.clean", "filter.spy.smudge", "core.alternateRefsCommand", "gpg.program"];
  for (const key of [...keys, "uploadpack.packObjectsHook", "diff.external"])
    await git(origin, "config", key, `${home}/spy`);
  await git(origin, "config", "filter.spy.required", "true");
  await git(origin, "config", "branch.trunk.mergeOptions", "--squash");
  utimesSync(join(origin, "same"), 1, 1);

  await repository.publish({ commit, branch: "millwright/x" });
  expect(await repository.advanceDefault({ commit, branch })).toEqual({ outcome: "merged" });
  vi.stubEnv("MILLWRIGHT_HOME", tempDir());
  expect(await (await openRepository({ origin })).fetch()).toEqual({ branch, commit });
  expect(read(origin, "a")).toBe("new\n");
  expect(existsSync(join(home, "ran"))).toBe(false);
});

test("approval fast-forwards a clean linked worktree, with the repository's line endings, and can be repeated", async () => {
  const { origin, repository, commit } = await start();
  const linked = join(tempDir(), "linked tree");
  await git(origin, "checkout", "-qb", "feature");
  await git(origin, "config", "core.autocrlf", "true");
  await git(origin, "worktree", "add", "-q", linked, branch);
  await writeFiles(linked, { "brief.md": "untracked" });
  for (const _ of [1, 2]) expect(await repository.advanceDefault({ commit, branch })).toEqual({ outcome: "merged" });
  expect([read(linked, "a"), read(origin, "a")]).toEqual(["new\r\n", "old\n"]);
  expect(await git(linked, "status", "--porcelain")).toBe("?? brief.md");
});

test.each([
  ["uncommitted changes", { same: "mine" }, undefined],
  ["untracked files", { "dir/b": "mine" }, undefined],
  ["untracked files", { "dir/b": "mine", ".git/info/exclude": "dir\n" }, undefined],
  ["git filter", {}, { "art.psd": "pointer" }],
])("with %s, approval changes nothing and gives a command that works", async (reason, local, files) => {
  const { origin, repository, base, commit } = await start(files);
  await writeFiles(origin, local);
  const result = await repository.advanceDefault({ commit, branch });
  expect(result).toMatchObject({ outcome: "manual", reason: expect.stringContaining(reason) });
  expect(await git(origin, "rev-parse", branch)).toBe(base);
  for (const [path, text] of Object.entries(local)) expect(read(origin, path)).toBe(text);

  await git(origin, "stash", "--all");
  execFileSync("sh", ["-c", result.command], { stdio: "ignore" });
  expect(await git(origin, "rev-parse", branch)).toBe(commit);
});

test("approval reports a default branch that moved, and waits for a rebase", async () => {
  const { origin, repository, base, commit } = await start();
  await git(origin, "-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD");
  expect(await repository.advanceDefault({ commit, branch })).toMatchObject({
    reason: expect.stringMatching(/rebased/),
  });
  await git(origin, "rebase", "--abort");

  const theirs = await commitFiles(origin, { c: "c" });
  expect(await repository.advanceDefault({ commit, branch })).toEqual({ outcome: "moved", commit: theirs });
  expect(await repository.isAncestor(base, theirs)).toBe(true);
});

test.each([[[]], [["--bare"]]])("an empty origin %j gets its first commit", async (flags) => {
  const origin = tempDir();
  await git(origin, "init", "-q", "-b", branch, ...flags);
  const repository = await openRepository({ origin });
  expect(await repository.fetch()).toEqual({ branch, commit: null });
  const commit = await repository.commit({ tree: EMPTY_TREE, parents: [], message: "Start", at: 0 });
  await repository.publish({ commit, branch: "millwright/x" });
  expect(await probeOrigin({ origin })).toEqual({ defaultBranch: branch, empty: true });
  expect(await repository.advanceDefault({ commit, branch })).toEqual({ outcome: "merged" });
  expect(await git(origin, "rev-parse", "HEAD")).toBe(commit);
  await git(origin, "fsck", "--strict");
});

test.runIf(process.getuid() === 0)("root leaves no file of its own in another user's repository", async () => {
  const { origin, repository, commit } = await start();
  execFileSync("chown", ["-R", "4321:4321", origin]);
  await repository.publish({ commit, branch: "millwright/x" });
  expect(await repository.advanceDefault({ commit, branch })).toEqual({ outcome: "merged" });
  vi.stubEnv("MILLWRIGHT_HOME", tempDir());
  expect((await (await openRepository({ origin })).fetch()).commit).toBe(commit);
  expect(execFileSync("find", [origin, "-not", "-uid", "4321"]).toString()).toBe("");
});

test("a branch is followed through renames, but not to one that had its name before the run", async () => {
  const { origin, repository, base } = await start();
  for (const name of ["stable", "release"]) await git(origin, "branch", "--move", name);
  await git(origin, "checkout", "-qb", "develop");
  expect(await repository.follow(branch, 0)).toEqual({ branch: "release", commit: base, successor: null });
  expect(await repository.follow(branch, Date.now() + 60_000)).toEqual({ branch, commit: null, successor: "develop" });
});

test("a run's earlier branch is withdrawn, unless someone has added to it or has it checked out", async () => {
  const { origin, repository, commit: head } = await start();
  const names = ["millwright/added-to", "millwright/in-use", "millwright/left"];
  for (const name of names) await repository.publish({ commit: head, branch: name });
  await git(origin, "checkout", "-q", names[0]);
  await commitFiles(origin, { mine: "mine" });
  await git(origin, "checkout", "-q", names[1]);
  for (const name of names) await repository.withdraw({ branch: name, head });
  expect((await git(origin, "branch", "--format=%(refname:short)")).split("\n")).toEqual([names[0], names[1], branch]);
});
