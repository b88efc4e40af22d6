import { mergeManifest } from "@/server/core/ecosystems/structure/merge-manifest";
import { readFiles } from "./read-objects";
import { type PathWrite, readablePath, readListing } from "./read-trees";
import type { Sides } from "./repository";
import { gitText } from "./run-git";
import { writeCommits } from "./write-commits";

/**
 * Replaces, in the tree that git has merged, each of these manifests with its merge by structure. `merged` are those that
 * were replaced, and `conflicts` those of them that have markers.
 */
export async function mergeManifests(
  gitDir: string,
  { base, standing, incoming, tree }: Sides & { tree: string },
  paths: string[],
): Promise<{ tree: string; merged: string[]; conflicts: string[] }> {
  if (paths.length === 0) return { tree, merged: [], conflicts: [] };
  const read = (commit: string): Promise<Map<string, Buffer>> => readFiles(gitDir, commit, paths.map(readablePath));
  const [before, ours, theirs, { files }] = await Promise.all([
    read(base),
    read(standing),
    read(incoming),
    readListing(gitDir, tree),
  ]);
  const edits: PathWrite[] = [];
  const conflicts: string[] = [];
  for (const path of paths) {
    const name = readablePath(path);
    const mode = files.get(path)?.split(" ")[0];
    const texts = {
      base: before.get(name)?.toString(),
      standing: String(ours.get(name)),
      incoming: String(theirs.get(name)),
    };
    // A symbolic link's text is no manifest.
    const result = mode?.startsWith("100") && ours.has(name) && mergeManifest(name, texts, [standing, incoming]);
    if (!result) continue;
    const blob = await gitText({ gitDir, args: ["hash-object", "-w", "--stdin"], input: result.text });
    edits.push({ path, after: `${mode} ${blob}` });
    if (result.isConflict) conflicts.push(path);
  }
  const [written] = await writeCommits(gitDir, [{ parents: [], tree, edits, message: "Manifests", at: 0 }]);
  return { tree: written.tree, merged: edits.map(({ path }) => path), conflicts };
}
