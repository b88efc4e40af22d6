import { readDifference } from "./read-trees";
import { gist } from "./remote";
import { EMPTY_TREE } from "./repository";
import { type GitOptions, gitText, runGit, usersSettings } from "./run-git";

type GitPlace = Omit<GitOptions, "args">;

/** Filters have no switch of their own, so each one that is configured is emptied by name. */
async function withoutFilters(place: GitPlace): Promise<Record<string, string>> {
  const args = ["config", "-z", "--name-only", "--get-regexp", "^filter\\."];
  const keys = (await gitText({ ...place, args, allow: [1] })).split("\0").filter(Boolean);
  return Object.fromEntries(keys.map((key) => [key, key.endsWith(".required") ? "false" : ""]));
}

/** Written without its filter (Git LFS, git-crypt), a file would hold the wrong bytes. */
async function needsFilter(place: GitPlace, paths: string[], hasFilters: boolean): Promise<boolean> {
  if (hasFilters && paths.some((path) => /(^|\/)\.gitattributes$/.test(path))) return true;
  const input = paths.map((path) => `${path}\0`).join("");
  const fields = (await gitText({ ...place, args: ["check-attr", "-z", "--stdin", "filter"], input })).split("\0");
  return fields.some((value, index) => index % 3 === 2 && value !== "unspecified" && value !== "unset");
}

/** Fast-forwards a clean checkout without running any of its programs. Otherwise returns the reason why not. */
export async function fastForwardCheckout(options: {
  checkout: string;
  user: GitOptions["user"];
  gitDir: string;
  branch: string;
  tip: string | undefined;
  commit: string;
}): Promise<string | null> {
  const { checkout, user, gitDir, branch, tip, commit } = options;
  // The user's own settings decide line endings. They are not those of another owner.
  const own = { cwd: checkout, user, env: user ? {} : usersSettings() };
  const filters = await withoutFilters(own);
  const place = { ...own, config: { ...filters, [`branch.${branch}.mergeOptions`]: "" } };

  // Asking a submodule whether it is dirty would run its filters.
  const status = ["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"];
  if (await gitText({ ...place, args: status })) return `The checkout at ${checkout} has uncommitted changes.`;

  const paths = (await readDifference(gitDir, tip ?? EMPTY_TREE, commit)).changes.map(({ path }) => path);
  if (await needsFilter(place, paths, Object.keys(filters).length > 0)) {
    return `The change has files that pass through a git filter in ${checkout}, and Millwright runs none.`;
  }

  const moved = `${branch} has just changed in the checkout at ${checkout}.`;
  const read = (...args: string[]): Promise<string> => gitText({ ...place, args, allow: [1] });
  const [current, head] = await Promise.all([
    read("branch", "--show-current"),
    read("rev-parse", "-q", "--verify", "HEAD"),
  ]);
  if (current !== branch || head !== (tip ?? "")) return moved;

  const flags = [
    "--ff-only",
    "--quiet",
    "--no-stat",
    "--no-overwrite-ignore",
    "--no-autostash",
    "--no-verify-signatures",
  ];
  const { code, stderr } = await runGit({ ...place, args: ["merge", ...flags, commit], allow: [1, 128] });
  if (code === 0) {
    // A merge cannot be told which commit to start from, so one that overtook a rewind is taken back.
    const from = tip && (await read("rev-parse", "-q", "--verify", "ORIG_HEAD"));
    if (!tip || !from || from === commit || (await read("merge-base", tip, from)) === tip) return null;
    await runGit({ ...place, args: ["reset", "--quiet", "--keep", from] });
    return moved;
  }
  if (/untracked/i.test(stderr)) return `The change would overwrite untracked files in the checkout at ${checkout}.`;
  return `The checkout at ${checkout} could not be fast-forwarded: ${gist(stderr)}.`;
}
