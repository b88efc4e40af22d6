import { execFileSync } from "node:child_process";
import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { git, tempDir } from "@/e2e/support/git-fixture";
import { makeProject } from "@/e2e/support/sandbox-fixture";
import { openRepository } from "@/workers/git/open-repository";

beforeEach(() => void vi.stubEnv("MILLWRIGHT_HOME", tempDir()));

const at = (commit, more = {}) => ({
  commit,
  sharedCommit: commit,
  history: { branch: "main", tips: [commit], tagsAsOf: 0 },
  ...more,
});

test("a long history is packed once, and a new commit adds only the recent part", async () => {
  const project = await makeProject({ a: "0" });
  const step = (n) =>
    `commit refs/heads/main\ncommitter A <a@example.com> ${n} +0000\ndata 1\nx\n${n === 1 ? `from ${project.base}\n` : ""}M 644 inline a\ndata ${`${n}`.length}\n${n}\n`;
  const input = Array.from({ length: 300 }, (_, index) => step(index + 1)).join("");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: project.origin, input });
  await git(project.origin, "tag", "-a", "old", "-m", "An old release", "main~290");
  await git(project.origin, "tag", "not-a-commit", "main:a");

  for (const [text, count] of [
    ["first", 302],
    ["second", 303],
  ]) {
    const workspace = await project.open(at(await project.commit({ a: text })));
    expect(
      await workspace.out("git fsck --no-dangling; git rev-list --count HEAD; git show old:a; echo; git tag -n"),
    ).toMatch(new RegExp(`^${count}\\n10\\nold +An old release$`));
  }
  const layers = readdirSync(join(process.env.MILLWRIGHT_HOME, "sandboxes/layers"));
  expect(layers.filter((name) => name.startsWith("history-"))).toHaveLength(3);
});

test("a shallow clone has the history that it has, also while its origin is away", async () => {
  const project = await makeProject({ a: "0" });
  await project.commit({ a: "1" }, "One");
  const commit = await project.commit({ a: "2" }, "Two");
  const origin = join(tempDir(), "clone");
  await git(project.origin, "clone", "-q", "--depth=2", `file://${project.origin}`, origin);
  const repository = await openRepository({ origin });
  await repository.fetch();
  renameSync(origin, `${origin}-gone`);

  const workspace = await project.open(at(commit, { repository }));
  expect(await workspace.out("git log --format=%s")).toBe("Two\nOne");
});

test("a change that undoes all of its base is still shown against it", async () => {
  const project = await makeProject({ a: "old" });
  const base = await project.commit({ a: "new" });
  const commit = await project.commit({ a: "old" });
  const history = { branch: "main", tips: [project.base], tagsAsOf: 0, base, isUncommitted: true };
  const workspace = await project.open({ commit, history });
  expect(await workspace.out("git status --short; git restore a; cat a")).toBe("M a\nnew");
});

test("unfinished work keeps what is stashed, and what a checkout of an older commit hides", async () => {
  const project = await makeProject({ a: "oldest\n", b: "b\n" });
  const base = await project.commit({ a: "base\n" });
  const workspace = await project.open(at(base));
  const unfinished = () => workspace.snapshot({ isUnfinished: true });
  await workspace.out("echo mine >a; echo mine >b; printf '\\0new' >c");
  const work = await workspace.snapshot();

  await workspace.out("git config diff.noprefix true; git stash -q -- a; git stash -qu");
  expect(await workspace.snapshot()).toBe(await project.repository.treeOf(base));
  expect(await unfinished()).toBe(work);
  await workspace.out("git stash pop -q; git stash pop -q; git add -A; git commit -qm Mine; git checkout -q target^");
  expect(await unfinished()).toBe(work);
  await workspace.out("git checkout -q -; echo more >>a");
  expect(await unfinished()).not.toBe(work);
});
