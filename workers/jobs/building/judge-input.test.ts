import { expect, test, vi } from "vitest";
import { tempDir } from "@/e2e/support/git-fixture";
import { makeProject } from "@/e2e/support/sandbox-fixture";
import { leftOutOf, readJudgedDiff } from "./judge-input";

test("a long lockfile does not crowd the source out of a reviewer's diff, and is named as unseen", async () => {
  vi.stubEnv("MILLWRIGHT_HOME", tempDir());
  const { repository, base, commit: commitFiles } = await makeProject({ "src/a.js": "old\n" });
  const lock = Array.from({ length: 30_000 }, (_, index) => `package ${index}\n`).join("");
  const commit = await commitFiles({ "package-lock.json": lock, "api/uv.lock": "short\n", "src/a.js": "new\n" });

  const diff = await readJudgedDiff(repository, base, commit);
  expect(diff.text).toMatch(/\+short.*\+new/s);
  expect(leftOutOf(diff, await repository.changes(base, commit))).toEqual(["package-lock.json"]);
});
