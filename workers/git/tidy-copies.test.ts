import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "@/e2e/support/git-fixture";
import { openRepository } from "./open-repository";
import { tidyCopies } from "./tidy-copies";

const DAY_MS = 24 * 3_600_000;
const anHourAgo = () => ({ busySince: Date.now() - 3_600_000 });
const age = (path, days) => utimesSync(path, new Date(), new Date(Date.now() - days * DAY_MS));

beforeEach(() => {
  vi.unstubAllEnvs();
  vi.stubEnv("MILLWRIGHT_HOME", tempDir());
});

async function copyOf(files) {
  const origin = await makeRepo(files);
  const repository = await openRepository({ origin });
  const { commit } = await repository.fetch();
  return { origin, repository, commit, gitDir: repository.gitDir };
}

test("repacking merges packs and loose objects, and keeps the commits that no ref names", async () => {
  const { origin, repository, commit, gitDir } = await copyOf({ a: "a" });
  for (const text of "bcde") {
    await commitFiles(origin, { a: text });
    await repository.fetch();
  }
  const tree = await repository.treeOf(commit);
  const unnamed = await repository.commit({ tree, parents: [commit], message: "Work", at: 0 });
  await writeFiles(gitDir, { "objects/pack/tmp_pack_dead": "", "objects/pack/tmp_pack_arriving": "" });
  age(join(gitDir, "objects/pack/tmp_pack_dead"), 2);

  await tidyCopies(anHourAgo());
  expect(await git(gitDir, "count-objects", "-v")).toMatch(/^count: 0\n.*\npacks: [12]\n/s);
  expect(await git(gitDir, "show", `${unnamed}:a`)).toBe("a");
  expect(readdirSync(join(gitDir, "objects/pack")).filter((name) => name.startsWith("tmp"))).toEqual([
    "tmp_pack_arriving",
  ]);
});

test("copies go when long unused or over the size, but never one that work may hold, and come back on use", async () => {
  const [forgotten, idle, busy] = await Promise.all(["a", "b", "c"].map((name) => copyOf({ [name]: name })));
  const present = () => [forgotten, idle, busy].map(({ gitDir }) => existsSync(gitDir));
  age(join(forgotten.gitDir, "HEAD"), 31);
  age(join(idle.gitDir, "HEAD"), 1);
  await tidyCopies({ busySince: Date.now() - 40 * DAY_MS });
  expect(present()).toEqual([true, true, true]);
  await tidyCopies(anHourAgo());
  expect(present()).toEqual([false, true, true]);
  vi.stubEnv("MILLWRIGHT_REPOSITORIES_MB", "0");
  expect(await idle.repository.has(idle.commit)).toBe(true);
  await tidyCopies({ ...anHourAgo(), keep: [idle.origin] });
  expect(present()).toEqual([false, true, true]);
  await tidyCopies(anHourAgo());
  expect(present()).toEqual([false, false, true]);

  const again = await openRepository({ origin: idle.origin });
  expect(await again.has(idle.commit)).toBe(false);
  await again.fetch();
  expect(await again.listFiles(idle.commit)).toEqual(["b"]);
});
