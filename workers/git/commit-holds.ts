import { findSecrets } from "@/server/core/secrets/find-secrets";
import { checkIds } from "./check-names";
import { runGit } from "./run-git";

/** Whether a file, a name or a message that `commit` adds to `requires` holds a form of one of the texts. Git never sees them. */
export async function commitHolds(
  gitDir: string,
  { commit, requires, texts }: { commit: string; requires: string[]; texts: string[] },
): Promise<boolean> {
  checkIds(commit, ...requires);
  const { stdout: objects } = await runGit({
    gitDir,
    args: ["rev-list", "--objects", "--no-object-names", commit, "--not", ...requires],
  });
  const { stdout } = await runGit({ gitDir, args: ["cat-file", "--batch"], input: objects });
  return findSecrets(stdout.toString(), texts, { pieces: false }).length > 0;
}
