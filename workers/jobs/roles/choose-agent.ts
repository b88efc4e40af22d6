import { assignedAgent, keptAgent, projectLibrary } from "@/server/agents/project-library";
import type { Agent } from "@/server/core/agents/agent-file";
import { claimMatcher } from "@/server/core/claims/claims";
import { MillwrightError } from "@/server/core/errors";
import { findSpecialist } from "@/server/core/library/role-assignments";
import type { Role } from "@/server/core/library/roles";
import { issueAt } from "@/server/core/run/lookup";
import type { JobContext } from "@/workers/jobs/context/job-context";

/** The agent for a role in this job. A comparison's comes first, then the contract's specialist. */
export async function chooseAgent({ job: { run, task } }: JobContext, role: Role): Promise<Agent> {
  const tried = run.trial?.agents[role];
  if (tried) return keptAgent(tried);
  const specialist = role === "coder" && task.kind === "code" ? issueAt(run, task.issue).contract.agent : undefined;
  if (!specialist) return assignedAgent(run.projectId, role);
  const name = findSpecialist((await projectLibrary(run.projectId)).assignments, specialist);
  if (name) return keptAgent({ name });
  throw new MillwrightError(
    "invalid",
    `The plan assigns ${specialist}, which is not one of this project's specialists. Add it on the project's Agents tab and resume the run, or edit the plan.`,
  );
}

/** The extra reviewers that the project has for any of these files. */
export async function extraReviewers({ job }: JobContext, files: readonly string[]): Promise<Agent[]> {
  const { reviewers } = (await projectLibrary(job.run.projectId)).assignments;
  const due = reviewers.filter(({ paths }) => files.some(claimMatcher(paths)));
  return Promise.all(due.map(({ agent }) => keptAgent({ name: agent })));
}
