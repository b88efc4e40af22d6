import { assumptionsOf, codersUnchecked, wordId } from "@/server/core/evidence/agents-words";
import type { AgentsWord } from "@/server/core/evidence/evidence";
import { amendmentsFor, isRework, openRequests } from "@/server/core/run/amendments/lookup";
import { isUnconfined } from "@/server/core/run/amendments/place-work";
import { isStanding } from "@/server/core/run/findings/settle-findings";
import { describeConflicts, describeDefect } from "@/server/core/run/issues/describe-failures";
import { grantFile } from "@/server/core/run/issues/grant-file";
import type { Prepared } from "@/server/core/run/issues/state";
import { claimsOf, issueAt, lastAttempt } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import type { CoderInput } from "@/workers/agent/roles/coder";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { articlesFor } from "@/workers/jobs/roles/background";

function statementsIn(run: Run): NonNullable<CoderInput["statements"]> {
  const labelled = (words: AgentsWord[], kind: string): ReturnType<typeof statementsIn> =>
    words.map((word) => ({ id: wordId(word), label: `${kind}, ${word.issue ?? "the planner"}`, text: word.text }));
  return [...labelled(assumptionsOf(run), "assumed"), ...labelled(codersUnchecked(run), "not checked")];
}

export async function coderInput(context: JobContext, key: string, { conflicts }: Prepared): Promise<CoderInput> {
  const { job } = context;
  const issue = issueAt(job.run, key);
  const isReworking = isRework(job.run, issue, lastAttempt(issue));
  const { feedback, fixesTaken } = lastAttempt(issue);
  return {
    brief: job.run.brief,
    amendments: amendmentsFor(job.run, [issue]),
    contract: { ...issue.contract, claims: claimsOf(issue) },
    requests: openRequests(job.run, key).map(({ id }) => id),
    statements: isReworking ? statementsIn(job.run) : [],
    findings: Object.values(job.run.findings)
      .filter((finding) => isReworking && isStanding(finding))
      .map((finding) => `${finding.id} (${finding.status}), ${describeDefect({ ...finding, detail: undefined })}`),
    isUnconfined: isUnconfined(job.run, issue),
    fixesTaken: fixesTaken?.at(-1),
    feedback: [...(fixesTaken ? [] : feedback), ...(conflicts.length > 0 ? [describeConflicts(conflicts)] : [])],
    dependencies: issue.contract.dependsOn.map((name) => {
      const { contract, candidate, attempts } = issueAt(job.run, name);
      // A fix's summary speaks only of the fix.
      const summaries = attempts
        .slice(0, candidate?.attempt)
        .flatMap(({ submission, isDropped }) => (submission && !isDropped ? submission.summary : []));
      const summary = [...new Set(summaries)].join("\n\nThen, in a later attempt:\n");
      return { key: name, title: contract.title, summary, output: candidate?.output };
    }),
    gateOutput: job.run.signed?.baseline.written,
    articles: await articlesFor(context, key),
    async requestFile(path, reason) {
      let answer = { granted: false, reason: "" };
      await job.record((run) => {
        const { events, ...decision } = grantFile(run, { issue: key, path, reason });
        answer = decision;
        return events;
      });
      return answer;
    },
  };
}
