import { cp } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { SAMPLE } from "./demo-script";

/** Makes the sample repository in `folder`, and returns its path. */
export async function makeSample(folder: string): Promise<string> {
  const cwd = join(folder, "tally");
  await cp(join(SAMPLE, "repository"), cwd, { recursive: true });
  // The person's own settings might ask for a signature, or run hooks.
  const git = execa({ cwd, env: { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" } });
  await git`git init --quiet --initial-branch=main`;
  await git`git add --all`;
  await git`git -c user.name=Demo -c user.email=demo@example.com commit --quiet --message ${"Add up lines"}`;
  return cwd;
}
