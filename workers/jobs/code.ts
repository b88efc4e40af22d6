import { passOnUnread } from "@/server/core/acts/issue-acts";
import { describeConflicts } from "@/server/core/run/describe";
import { event, type RunEvent } from "@/server/core/run/events";
import { grantFile } from "@/server/core/run/grant-file";
import type { Attempt, Block } from "@/server/core/run/issue-state";
import { claimsOf, issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { threadOf } from "@/server/core/run/task";
import { readThread } from "@/server/runs/read-thread";
import { answeredTurns, promptIndex } from "@/workers/agent/conversation";
import { type CoderInput, runCoder } from "@/workers/agent/roles/coder";
import type { Workspace } from "@/workers/sandbox/workspace";
import type { Job } from "./lease/job";
import { articlesFor, backgroundFor } from "./support/background";
import { type Bench, openBench } from "./support/bench";
import { checkContract } from "./support/check-contract";
import { commitWork } from "./support/commit-work";
import { commitsFor, prepareAttempt } from "./support/prepare-attempt";
import { prepareFindings } from "./support/raise";
import { runRole } from "./support/run-role";
import { screenWork } from "./support/screen-work";
import { studyAhead } from "./support/study-ahead";

type Prepared = NonNullable<Attempt["prepared"]>;

async function coderInput(bench: Bench, key: string, { conflicts }: Prepared): Promise<CoderInput> {
  const { job, settings } = bench;
  const issue = issueAt(job.run, key);
  return {
    contract: { ...issue.contract, claims: claimsOf(issue) },
    feedback: [...lastAttempt(issue).feedback, ...(conflicts.length > 0 ? [describeConflicts(conflicts)] : [])],
    dependencies: issue.contract.dependsOn.map((name) => {
      const { contract, offer } = issueAt(job.run, name);
      return { key: name, title: contract.title, summary: offer?.summary ?? "", output: offer?.output };
    }),
    settings,
    ...(await backgroundFor(bench)),
    gateOutput: job.run.signed?.baseline.written,
    articles: await articlesFor(bench, key),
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

function messagesTo(job: Job<"code">): { id: string; text: string }[] {
  return issueAt(job.latest(), job.task.issue).messages.map(({ by, text }, index) => ({
    id: `message:${index}`,
    text: `${by.name} says: ${text}`,
  }));
}

async function countMessagesRead(job: Job<"code">): Promise<number> {
  const messages = messagesTo(job);
  if (messages.length === 0) return 0;
  const thread = must(threadOf(job.task), "conversation");
  const answered = answeredTurns(await readThread({ stream: job.stream, thread }));
  return messages.filter(({ id }) => promptIndex(answered, id) !== -1).length;
}

/** One attempt: the coder works, and the factory commits whatever it left and checks that against the contract. */
export async function code(job: Job<"code">): Promise<void> {
  const { run, task } = job;
  const key = task.issue;
  const attempt = lastAttempt(issueAt(run, key));
  const resumed = attempt.prepared && (attempt.checkpoint ?? attempt.prepared.start);
  const bench = await openBench(job, resumed ? [resumed] : commitsFor(run, issueAt(run, key), attempt.footing));
  const prepared = attempt.prepared ?? (await prepareAttempt(bench, key));
  if (!prepared) return;
  const start = resumed ?? prepared.start;

  let saved: Promise<unknown> = Promise.resolve();
  const checkpoint = (workspace: Workspace, results: RunEvent[]): Promise<unknown> => {
    saved = saved.then(async () => {
      const { commit, bundles } = await commitWork(bench, key, workspace);
      await bench.recordWith(bundles, () =>
        bundles.length > 0 ? [...results, event("attempt.checkpointed", { issue: key, commit })] : results,
      );
    });
    return saved;
  };

  const notes = await studyAhead(bench, key, start);
  if (!notes) return;
  const input = { ...(await coderInput(bench, key, prepared)), notes };
  const options = {
    commit: start,
    workspace: {
      access: "write" as const,
      claims: input.contract.claims,
      regenerated: run.signed?.baseline.regenerated,
    },
    model: { stronger: attempt.stronger },
    attempt: task.attempt,
    checkpoint,
    messages: () => messagesTo(job),
  };
  const result = attempt.mendedOn
    ? {
        ending: {
          kind: "submitted" as const,
          summary: `Mended by a person on ${attempt.mendedOn}.`,
          output: undefined,
        },
        workspace: undefined,
        results: [],
      }
    : await runRole(bench, options, (session) => runCoder(session, input));
  if (!result) return;

  const committed = await commitWork(bench, key, result.workspace);
  const read = await countMessagesRead(job);
  const stop = async (block: Block): Promise<void> =>
    void (await bench.recordWith(committed.bundles, (now) => [
      ...result.results,
      event("attempt.given-up", { issue: key, commit: committed.commit, block }),
      ...passOnUnread(issueAt(now, key), { read, gaveUp: true }),
    ]));
  if ("noVerdict" in result)
    return stop({ limit: "no-verdict", reason: `The coder neither submitted nor gave up. ${result.noVerdict}` });
  if (result.ending.kind === "gave-up")
    return stop({ limit: "gave-up", reason: `The coder gave up: ${result.ending.reason}` });

  const { summary, output } = result.ending;
  const { commit, bundles, unstorable, faults } = await screenWork(bench, key, committed, result.workspace);
  const { files, defects } = await checkContract(bench, key, commit);
  const findings = await prepareFindings(
    bench,
    { source: "contract", raisedOn: key, commit },
    unstorable ? [unstorable] : [...faults, ...defects],
  );
  await bench.recordWith(bundles, (now) => [
    ...result.results,
    event("attempt.submitted", { issue: key, commit, files, summary, output }),
    ...findings(now),
    ...passOnUnread(issueAt(now, key), { read, gaveUp: false }),
  ]);
}
