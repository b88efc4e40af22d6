import { issueAt } from "@/server/core/run/lookup";
import { refuse } from "@/server/core/run/refuse";
import { loadRun } from "@/server/platform/log/load-run";
import { awaitJob } from "@/server/platform/queue/await-job";

/** An issue's unmerged work as a git bundle. It is never pushed, as it has not passed its gates. */
export async function checkOutIssue({
  runId,
  issue,
}: {
  runId: string;
  issue: string;
}): Promise<{ commit: string; bundle: string }> {
  if (!issueAt(await loadRun(runId), issue).kept) refuse(`${issue} has no unmerged work.`);
  return awaitJob("check-out-work", { runId, issue });
}
