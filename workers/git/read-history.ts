import { checkIds } from "./check-names";
import type { Change } from "./repository";
import { gitText } from "./run-git";

export async function forkPoint(gitDir: string, commit: string, others: string[]): Promise<string | null> {
  checkIds(commit, ...others);
  return (await gitText({ gitDir, args: ["merge-base", commit, ...others], allow: [1] })) || null;
}

export async function ownChanges(gitDir: string, { base, head }: { base: string; head: string }): Promise<Change[]> {
  checkIds(base, head);
  const filters = ["--first-parent", "--min-parents=1", "--max-parents=1", "--reverse"];
  const text = await gitText({ gitDir, args: ["log", "-z", "--format=%H %P %B", ...filters, head, `^${base}`] });
  return [...text.matchAll(/(\w{40}) (\w{40}) ([^\0]*)/g)].map(([, commit = "", parent = "", message = ""]) => ({
    key: commit,
    base: parent,
    commit,
    message,
  }));
}

/** The commits before `base` that a branch started from or merged in. */
export async function formerBases(gitDir: string, { base, head }: { base: string; head: string }): Promise<string[]> {
  checkIds(base, head);
  const text = await gitText({ gitDir, args: ["rev-list", "--boundary", head, `^${base}`] });
  return (text.match(/(?<=^-)\w+/gm) ?? []).filter((commit) => commit !== base);
}
