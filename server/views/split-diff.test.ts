import { expect, test } from "vitest";
import { commitFiles, git, makeRepo } from "@/e2e/support/git-fixture";
import { splitDiff } from "./split-diff";

test("splits git's diff by file, whatever the paths and lines hold", async () => {
  const moved = "one\ntwo\nthree\nfour\n";
  const dir = await makeRepo({ "gone.txt": "-- a\n", "old name.txt": moved, "run.sh": "true\n", "a b/c.txt": "1\n" });
  await commitFiles(dir, {
    "gone.txt": null,
    "old name.txt": null,
    "nëw name.txt": moved,
    "run.sh": { executable: "true\n" },
    "a b/c.txt": "++ b\ndiff --git a/x b/x\n",
    'é "q".png': Buffer.from([0, 1, 2]),
  });
  expect(splitDiff(await git(dir, "diff", "HEAD~", "HEAD"))).toMatchObject([
    { path: "a b/c.txt", status: "modified", added: 2, removed: 1 },
    { path: "gone.txt", status: "deleted", added: 0, removed: 1 },
    { path: "nëw name.txt", from: "old name.txt", status: "renamed", patch: "" },
    { path: "run.sh", note: "Mode 100644 to 100755" },
    { path: 'é "q".png', status: "added", note: "Binary file" },
  ]);
  expect(splitDiff("")).toEqual([]);
});
