import { event } from "@/server/core/run/events";
import { issueAt, issuesInOrder, lastAttempt } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { adviserTask } from "@/workers/agent/roles/adviser";
import type { Documents } from "@/workers/agent/roles/sections";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { articlesFor } from "@/workers/jobs/roles/background";
import { type RoleOptions, runToVerdict } from "@/workers/jobs/roles/run-role";

/** In this order, so that the designer has the researcher's notes. */
const ADVISERS = ["researcher", "designer"] as const;

/** The notes of an issue and of its dependencies, less any whose question is no longer in the contract. */
function notesFor(run: Run, key: string): Documents {
  return [...issueAt(run, key).contract.dependsOn, key].flatMap((each) => {
    const { contract, notes = [] } = issueAt(run, each);
    return notes
      .filter(({ role, question }) => contract.ahead?.[role] === question)
      .map(({ role, text }) => ({ name: `${role} of ${each}`, text }));
  });
}

/** Has the contract's questions answered, once each, and gives its coder's notes. Null means that the work must wait. */
export async function studyAhead(
  context: JobContext,
  key: string,
  place: Pick<RoleOptions, "commit" | "change">,
): Promise<Documents | null> {
  const { job } = context;
  const issue = issueAt(job.run, key);
  const { mendedOn } = lastAttempt(issue);
  for (const role of ADVISERS) {
    const question = issue.contract.ahead?.[role];
    if (!question || mendedOn || issue.notes?.some((note) => note.role === role && note.question === question))
      continue;
    const dependents = issuesInOrder(job.run)
      .map(({ contract }) => contract)
      .filter(({ dependsOn }) => dependsOn.includes(key));
    const input = {
      role,
      question,
      dependents,
      contract: issue.contract,
      notes: notesFor(job.latest(), key),
      articles: await articlesFor(context, key),
    };
    const part = { thread: `code:${key}:${role}` };
    const answer = await runToVerdict(context, { ...place, part }, adviserTask(input));
    if (!answer) return null;
    await job.record([event("notes.written", { issue: key, note: { role, question, text: answer.notes } })]);
  }
  return notesFor(job.latest(), key);
}
