import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { MillwrightError } from "@/server/core/errors";
import { packObjects } from "./bundle-commits";
import { fastForwardCheckout } from "./fast-forward-checkout";
import { findTrees } from "./read-objects";
import { DETACHED, gist, type Obstacle, type Remote, shellCommand } from "./remote";
import { GitError, type GitOptions, gitText, runGit } from "./run-git";
import { takeTurns } from "./take-turns";

type Push = Parameters<Remote["push"]>[0] & { path: string };

const REF_LOCK = { "core.filesRefLockTimeout": "5000" };

/** Root writes as the repository's owner, where the owner can reach it, to leave no file that they cannot change. */
async function findOwner(path: string, commonDir: string): Promise<GitOptions["user"]> {
  const { uid, gid } = await stat(commonDir);
  if (process.getuid?.() !== 0 || uid === 0) return undefined;
  const { code } = await runGit({ args: ["-C", path, "rev-parse"], user: { uid, gid }, allow: [128] });
  return code === 0 ? { uid, gid } : undefined;
}

async function findCheckout(path: string, branch: string): Promise<string | undefined> {
  const list = await gitText({ cwd: path, args: ["worktree", "list", "--porcelain", "-z"] });
  const entries = list.split("\0\0").map((entry) => entry.split("\0"));
  const entry = entries.find(
    (fields) => fields.includes(`branch refs/heads/${branch}`) && !fields.some((field) => field.startsWith("prunable")),
  );
  return entry?.[0]?.slice("worktree ".length);
}

/** A branch that is being rebased is checked out nowhere, yet moving it would break the rebase. */
async function isBeingRebased(commonDir: string, branch: string): Promise<boolean> {
  const linked = await readdir(join(commonDir, "worktrees")).catch(() => []);
  const files = [commonDir, ...linked.map((name) => join(commonDir, "worktrees", name))].flatMap((dir) =>
    ["rebase-merge", "rebase-apply"].map((state) => join(dir, state, "head-name")),
  );
  const names = await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")));
  return names.some((name) => name.trim() === `refs/heads/${branch}`);
}

function findCommonDir(path: string): Promise<string> {
  return gitText({ cwd: path, args: ["rev-parse", "--path-format=absolute", "--git-common-dir"] });
}

/** A person may run it much later, so it does nothing once the branch has lost the commit that it was at. */
function mergeCommand({ path, commit, branch, branches }: Push, ...flags: string[]): string {
  const tip = branches.tips.get(branch);
  const merge = shellCommand("git", "-C", path, "merge", ...flags, commit);
  return tip ? `${shellCommand("git", "-C", path, "merge-base", "--is-ancestor", tip, "HEAD")} && ${merge}` : merge;
}

async function moveRef(options: Push, commonDir: string, user: GitOptions["user"]): Promise<Obstacle | null> {
  const { path, gitDir, commit, branch, branches, updateCheckout } = options;
  const tip = branches.tips.get(branch);
  const checkout = await findCheckout(path, branch);
  const command = mergeCommand({ ...options, path: checkout ?? path }, "--ff-only");
  if (branch === DETACHED) return { reason: `The checkout at ${path} is on no branch.`, command };
  if (await isBeingRebased(commonDir, branch))
    return {
      reason: `${branch} is being rebased in ${path}. Approve again once that is over.`,
      command: mergeCommand(options),
    };
  if (checkout) {
    const reason = updateCheckout
      ? await fastForwardCheckout({ checkout, user, gitDir, branch, tip, commit })
      : `${branch} is checked out at ${checkout}, and Millwright leaves a checkout as it is.`;
    return reason ? { reason, command } : null;
  }
  const args = ["update-ref", "-m", "millwright", `refs/heads/${branch}`, commit, tip ?? ""];
  await runGit({ cwd: path, user, args, config: REF_LOCK });
  return null;
}

async function push(options: Push): Promise<Obstacle | null> {
  const { path, gitDir, commit, branches, updateCheckout } = options;
  const [commonDir, shared] = await Promise.all([findCommonDir(path), findTrees(gitDir, [...branches.tips.values()])]);
  const there = { cwd: path, user: await findOwner(path, commonDir) };
  await runGit({
    ...there,
    args: ["unpack-objects", "-q"],
    input: await packObjects(gitDir, [commit], [...shared.keys()]),
  });
  // No branch may point at history that is only partly there.
  await runGit({ ...there, args: ["rev-list", "--objects", "--quiet", commit, "--not", "--all"] });
  const move = (): Promise<Obstacle | null> => moveRef(options, commonDir, there.user);
  return updateCheckout ? takeTurns(commonDir, move) : move();
}

export async function removeFromPath(path: string, branch: string, tip: string): Promise<void> {
  const commonDir = await findCommonDir(path);
  if ((await findCheckout(path, branch)) || (await isBeingRebased(commonDir, branch))) return;
  const args = ["update-ref", "-d", `refs/heads/${branch}`, tip];
  await runGit({ cwd: path, user: await findOwner(path, commonDir), args, config: REF_LOCK, allow: [1] });
}

/** Does the work of `git push` with plumbing, because the receiving side of a push obeys the repository's settings. */
export function pushToPath(options: Push): Promise<Obstacle | null> {
  return push(options).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    const cause = `Could not write ${options.branch} to ${options.path}: ${gist(error.detail)}.`;
    throw new MillwrightError("unavailable", `${cause} Check that Millwright's user may create that branch there.`);
  });
}
