import { checkIds } from "./check-names";
import { readListing, storedPath } from "./read-trees";
import { gitText } from "./run-git";
import { writeTip } from "./write-commits";

export async function amendCommit(gitDir: string, commit: string, files: Map<string, Buffer | null>): Promise<string> {
  checkIds(commit);
  const [header, listing] = await Promise.all([
    gitText({ gitDir, args: ["log", "-1", "--format=%T%x00%P%x00%ct%x00%B", commit] }),
    readListing(gitDir, commit),
  ]);
  const [tree, parents = "", seconds, message = ""] = header.split("\0");
  const edits = [];
  for (const [name, input] of files) {
    const path = storedPath(name);
    const mode = listing.files.get(path)?.split(" ")[0] ?? "100644";
    const blob = input && (await gitText({ gitDir, args: ["hash-object", "-w", "--stdin"], input }));
    edits.push({ path, after: blob && `${mode} ${blob}` });
  }
  const draft = { parents: parents.split(" "), tree, edits, message, at: Number(seconds) * 1000 };
  return (await writeTip(gitDir, [draft])).commit;
}
