import { expect, test, vi } from "vitest";
import { commitFiles, git, makeRepo, tempDir } from "@/e2e/support/git-fixture";
import { openRepository } from "@/workers/git/open-repository";
import { listTree, listTreeFrom } from "./list-tree";

test("a listing made from a near commit is the one that git gives, in the same order", async () => {
  vi.stubEnv("MILLWRIGHT_HOME", tempDir());
  const origin = await makeRepo({ "a-b": "", "a/b": "", a0: "", gone: "", "é/package.json": "", z: "" });
  const base = await git(origin, "rev-parse", "HEAD");
  const commits = [
    await commitFiles(origin, { gone: null, "a.b": "", "a/a": "", z: { executable: "" } }),
    await commitFiles(origin, { "gone/package.json": "", "a/.gitattributes": "* text", a: { symlink: "z" } }),
    await commitFiles(origin, { ".gitattributes": "* text" }),
  ];
  const repository = await openRepository({ origin });
  await repository.fetch();
  const inOrder = (listing) => ({ ...listing, files: [...listing.files] });
  for (const commit of commits) {
    const derived = await listTreeFrom(await listTree(repository, base), commit);
    expect(inOrder(derived)).toEqual(inOrder(await listTree(repository, commit)));
  }
});
