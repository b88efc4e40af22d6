import { messagesTo } from "@/server/core/run/amendments/lookup";
import { type Asked, askQuestion, isAnyoneExpected } from "@/server/core/run/amendments/questions";
import type { Run } from "@/server/core/run/state";
import { issueOf } from "@/server/core/run/task";
import { withAsk } from "@/workers/agent/roles/ask";
import type { AgentTask } from "@/workers/agent/task";
import type { Job } from "@/workers/runtime/leased-job";

/** Lets the job's agent ask a question. */
export function mayAsk<Ending>(job: Job, task: AgentTask<Ending>): AgentTask<Ending | { asked: Asked }> {
  const issue = issueOf(job.task);
  if (isAnyoneExpected(job.run, issue)) return withAsk(task);
  return withAsk(task, (asked) => job.record((run) => askQuestion(run, { ...asked, issue, leftToAgent: true })));
}

/** What people have written to an issue's coder or, with null, have answered the planner. */
export function peoplesMessages(run: Run, issue: string | null): { id: string; text: string }[] {
  const isAsked = (id: string): boolean => run.questions.some(({ answer }) => answer === id);
  return messagesTo(run, issue).flatMap(({ id, kind, by, text, dropped }, index) => {
    if (dropped || (kind === "answer" && !isAsked(id))) return [];
    const said = `${by.name} ${kind === "answer" ? "answers your question" : "says"}: ${text}`;
    return { id: `message:${index}`, text: `A message from a person on the team:\n\n${said}` };
  });
}
