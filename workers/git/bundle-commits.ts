import { checkIds } from "./check-names";
import { findTrees, has } from "./read-objects";
import type { Bundle } from "./repository";
import { runGit } from "./run-git";

/** A pack of all that commits or trees need beyond `requires`. By default it is as small as git can make it. */
export async function packObjects(
  gitDir: string,
  ids: string[],
  requires: string[],
  flags = ["--thin", "--delta-base-offset"],
): Promise<Buffer> {
  checkIds(...ids, ...requires);
  const input = [...ids, ...requires.map((other) => `^${other}`), ""].join("\n");
  return (await runGit({ gitDir, args: ["pack-objects", "--quiet", "--revs", "--stdout", ...flags], input })).stdout;
}

/** A pack of one commit and its files, without its history. */
export async function packAlone(gitDir: string, commit: string): Promise<Buffer> {
  checkIds(commit);
  const args = ["pack-objects", "--quiet", "--revs", "--stdout", "--window=0"];
  return (await runGit({ gitDir, args, input: `--shallow ${commit}\n${commit}\n` })).stdout;
}

/** `git bundle create` wants a ref, and with it a lock, so the header is written here. Plain git reads the result. */
export async function bundleCommit(gitDir: string, commit: string, requires: string[]): Promise<Bundle> {
  const header = ["# v2 git bundle", ...requires.map((id) => `-${id} `), `${commit} HEAD`, "", ""].join("\n");
  return {
    commit,
    requires,
    bytes: Buffer.concat([Buffer.from(header), await packObjects(gitDir, [commit], requires)]),
  };
}

export async function unbundleCommit(gitDir: string, { commit, requires, bytes }: Bundle): Promise<void> {
  const present = await findTrees(gitDir, [commit, ...requires]);
  if (present.has(commit)) return;
  const missing = requires.filter((id) => !present.has(id));
  if (missing.length > 0) throw new Error(`The bundle of ${commit} needs ${missing.join(", ")} first.`);
  await runGit({
    gitDir,
    args: ["index-pack", "--stdin", "--fix-thin"],
    input: bytes.subarray(bytes.indexOf("\n\n") + 2),
  });
  if (!(await has(gitDir, commit))) throw new Error(`The bundle of ${commit} does not hold that commit.`);
}
