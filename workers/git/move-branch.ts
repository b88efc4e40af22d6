import { checkBranch, checkIds } from "./check-names";
import { downloadTip } from "./fetch-branch";
import { has, isAncestor } from "./read-objects";
import type { BareCopy } from "./remote";
import type { Repository } from "./repository";

/** Fast-forwards a branch at the origin. One that already holds the commit counts as moved, so a repeat is harmless. */
export async function moveBranch(
  { gitDir, remote }: BareCopy,
  { commit, branch, base, updateCheckout }: { commit: string; branch: string; base?: string; updateCheckout: boolean },
): ReturnType<Repository["advanceDefault"]> {
  checkIds(commit);
  checkBranch(branch);
  let branches = await remote.readBranches();
  for (;;) {
    const tip = branches.tips.get(branch);
    if (tip === commit) return { outcome: "merged" };
    // For a new branch, knowing the default branch's tip saves sending the whole history.
    const nearest = tip ? branch : branches.defaultBranch;
    const nearestTip = branches.tips.get(nearest);
    if (nearestTip) await downloadTip({ gitDir, remote, branch: nearest, commit: nearestTip });
    if (tip && !(await isAncestor(gitDir, tip, commit))) {
      return (await isAncestor(gitDir, commit, tip)) ? { outcome: "merged" } : { outcome: "moved", commit: tip };
    }
    // To move a branch that was rewound or deleted would bring back what its owners removed.
    if (base && !(tip && (await isAncestor(gitDir, base, tip)))) return { outcome: "moved", commit: tip ?? null };

    const [pushed] = await Promise.allSettled([remote.push({ gitDir, commit, branch, branches, updateCheckout })]);
    if (pushed.status === "fulfilled" && !pushed.value) return { outcome: "merged" };
    // A refusal only stands if nobody moved the branch meanwhile.
    branches = await remote.readBranches();
    if (branches.tips.get(branch) !== tip) continue;
    if (pushed.status === "rejected") throw pushed.reason;
    if (pushed.value) return { outcome: "manual", ...pushed.value };
  }
}

export async function withdrawBranch({ gitDir, remote }: BareCopy, branch: string, head: string): Promise<void> {
  checkBranch(branch);
  const tip = (await remote.readBranches()).tips.get(branch);
  if (!tip || !(await has(gitDir, tip)) || !(await isAncestor(gitDir, tip, head))) return;
  await remote.remove({ gitDir, branch, tip });
}
