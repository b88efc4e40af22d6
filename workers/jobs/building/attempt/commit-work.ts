import { isMillwrightError } from "@/server/core/errors";
import type { Defect } from "@/server/core/run/findings/defect";
import { claimsOf, issueAt, preparedAttempt } from "@/server/core/run/lookup";
import type { JobContext } from "@/workers/jobs/context/job-context";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { withoutGateOutput } from "./without-gate-output";

interface Committed {
  commit: string;
  /** Set where git cannot hold the files as they are. The commit is then the last state that it could hold. */
  unstorable: Defect | null;
}

async function snapshot(workspace: Workspace | undefined, isUnfinished: boolean): Promise<string | Defect | undefined> {
  try {
    return await workspace?.snapshot({ isUnfinished });
  } catch (error) {
    // The coder caused this, as with a huge file, so it goes back to the coder and does not stop the run.
    if (!isMillwrightError(error) || error.code !== "invalid") throw error;
    return { severity: "S2", rule: "unstorable", summary: error.message };
  }
}

/** Commits a tree on the attempt's base. */
export function commitTree({ repository, job }: JobContext, key: string, tree: string): Promise<string> {
  const { base, number, startedAt: at } = preparedAttempt(issueAt(job.latest(), key));
  return repository.commit({ tree, parents: [base], message: `${key}, attempt ${number}\n`, at });
}

/** Commits the workspace on the attempt's base. With no workspace, nothing has changed since the last checkpoint. */
export async function commitWork(
  context: JobContext,
  key: string,
  { workspace, isUnfinished }: { workspace: Workspace | undefined; isUnfinished: boolean },
): Promise<Committed> {
  const issue = issueAt(context.job.latest(), key);
  const { checkpoint, start } = preparedAttempt(issue);
  const claims = claimsOf(issue);
  workspace?.setClaims(claims);
  const [taken, lastTree] = await Promise.all([
    snapshot(workspace, isUnfinished),
    context.repository.treeOf(checkpoint ?? start),
  ]);
  const tree = typeof taken === "string" ? await withoutGateOutput(context, { tree: taken, start, claims }) : lastTree;
  const unstorable = typeof taken === "object" ? taken : null;
  return { commit: checkpoint && tree === lastTree ? checkpoint : await commitTree(context, key, tree), unstorable };
}
