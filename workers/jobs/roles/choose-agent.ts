import { keptAgent, projectLibrary } from "@/server/agents/project-library";
import type { Agent } from "@/server/core/agents/agent-file";
import { claimMatcher } from "@/server/core/claims/claims";
import { MillwrightError } from "@/server/core/errors";
import { findSpecialist } from "@/server/core/library/role-assignments";
import type { Role } from "@/server/core/library/roles";
import { issueAt } from "@/server/core/run/lookup";
import { builtInAgent } from "@/workers/agent/built-in-agents";
import type { JobContext } from "@/workers/jobs/context/job-context";

/** The agent that plays a role in this job: a comparison's, the contract's specialist, the project's or the built-in one. */
export async function chooseAgent({ job: { run, task } }: JobContext, role: Role): Promise<Agent> {
  const tried = run.trial?.agents[role];
  if (tried) return keptAgent(tried);
  const { assignments } = await projectLibrary(run.projectId);
  const specialist = role === "coder" && task.kind === "code" ? issueAt(run, task.issue).contract.agent : undefined;
  const name = specialist ? findSpecialist(assignments, specialist) : assignments.roles[role];
  if (specialist && !name) {
    throw new MillwrightError(
      "invalid",
      `The plan assigns ${specialist}, which is not one of this project's specialists. Add it on the project's Agents tab and resume the run, or edit the plan.`,
    );
  }
  return name ? keptAgent({ name }) : builtInAgent(role);
}

/** Those that the project has for any of these files. */
export async function extraReviewers({ job }: JobContext, files: readonly string[]): Promise<Agent[]> {
  const { reviewers } = (await projectLibrary(job.run.projectId)).assignments;
  const due = reviewers.filter(({ paths }) => files.some(claimMatcher(paths)));
  return Promise.all(due.map(({ agent }) => keptAgent({ name: agent })));
}
