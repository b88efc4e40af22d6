import type { FileChange } from "@/server/core/changes/file-change";
import { issueAt, issuesInOrder } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { Diff, Subject } from "@/workers/agent/roles/sections";
import type { JobContext } from "@/workers/jobs/context/job-context";

export const MAX_DIFF_BYTES = 200_000;

function subjectOf(run: Run, issue: string | null): Subject {
  const { brief, amendments } = run;
  if (issue !== null) return { brief, amendments, contract: issueAt(run, issue).contract };
  const contracts = issuesInOrder(run).flatMap(({ status, contract }) => (status === "dropped" ? [] : [contract]));
  return { brief, amendments, contracts };
}

/** All that a reviewer or a verifier is told of a change. Nothing that a coder or the planner said is in it. */
export async function judgeInput(
  context: JobContext,
  { issue, base, commit }: { issue: string | null; base: string; commit: string },
): Promise<{ subject: Subject; diff: Diff }> {
  const diff = await context.repository.diff(base, commit, { maxBytes: MAX_DIFF_BYTES });
  return { subject: subjectOf(context.job.run, issue), diff };
}

/** The files whose change a diff does not show: binary ones, and those after the place where it was cut. */
export function leftOutOf({ text, cut }: Diff, changes: readonly FileChange[]): string[] {
  const isNamed = (path: string): boolean => [` a/${path} b/`, ` b/${path}\n`].some((header) => text.includes(header));
  return changes
    .filter(({ path, added, removed }) => (cut && !isNamed(path)) || (added + removed === 0 && isBinaryIn(text, path)))
    .map(({ path }) => path);
}

function isBinaryIn(diff: string, path: string): boolean {
  return diff.includes(` and b/${path} differ\n`);
}
