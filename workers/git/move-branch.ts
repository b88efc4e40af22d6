import { checkBranch, checkIds } from "./check-names";
import { downloadTip } from "./fetch-branch";
import { isAncestor } from "./read-objects";
import type { Remote } from "./remote";
import type { Repository } from "./repository";

type Outcome = Awaited<ReturnType<Repository["advanceDefault"]>>;

/** Fast-forwards a branch at the origin. One that already holds the commit counts as moved, so a repeat is harmless. */
export async function moveBranch(options: {
  gitDir: string;
  remote: Remote;
  commit: string;
  branch: string;
  updateCheckout: boolean;
}): Promise<Outcome> {
  const { gitDir, remote, commit, branch, updateCheckout } = options;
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

    const [pushed] = await Promise.allSettled([remote.push({ gitDir, commit, branch, branches, updateCheckout })]);
    if (pushed.status === "fulfilled" && !pushed.value) return { outcome: "merged" };
    // A refusal only stands if nobody moved the branch meanwhile.
    branches = await remote.readBranches();
    if (branches.tips.get(branch) !== tip) continue;
    if (pushed.status === "rejected") throw pushed.reason;
    if (pushed.value) return { outcome: "manual", ...pushed.value };
  }
}
