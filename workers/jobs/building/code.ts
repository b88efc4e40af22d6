import { messagesTo } from "@/server/core/run/amendments/lookup";
import { askQuestion } from "@/server/core/run/amendments/questions";
import { event, type RunEvent } from "@/server/core/run/events";
import { passOnUnread } from "@/server/core/run/issues/acts";
import { describeFinding } from "@/server/core/run/issues/describe-failures";
import { defectsUnder, takeInFixes } from "@/server/core/run/issues/pass-on-fixes";
import type { Block } from "@/server/core/run/issues/state";
import { issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { settingsWrittenBy } from "@/server/core/run/plan/commit-settings";
import type { Run } from "@/server/core/run/state";
import { threadOf } from "@/server/core/run/task";
import { readThread } from "@/server/runs/read-thread";
import type { AgentMessage } from "@/workers/agent/agent-host";
import { answeredTurns, promptIndex } from "@/workers/agent/conversation";
import { type CoderEnding, coderTask } from "@/workers/agent/roles/coder";
import { section } from "@/workers/agent/roles/sections";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { runRole } from "@/workers/jobs/roles/run-role";
import { mayAsk, peoplesMessages } from "@/workers/jobs/roles/talk-to-people";
import type { Job } from "@/workers/runtime/leased-job";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import { checkContract } from "./attempt/check-contract";
import { coderInput } from "./attempt/coder-input";
import { commitWork } from "./attempt/commit-work";
import { commitsFor, prepareAttempt } from "./attempt/prepare-attempt";
import { screenWork } from "./attempt/screen-work";
import { studyAhead } from "./attempt/study-ahead";
import { prepareFindings } from "./prepare-findings";

function noticesTo(run: Run, key: string): AgentMessage[] {
  return defectsUnder(run, issueAt(run, key)).map((finding) => ({
    id: `finding:${finding.id}`,
    isNotice: true,
    text: [
      `A notice from the factory: the work of ${finding.issue}, which you build on, has a confirmed defect.`,
      section("finding", describeFinding(finding)),
      "Its own coder is mending it, and your workspace gets the fix when there is one. Don't mend it or work around it. If you finish first, submit: where your gates are red only for that reason, your work is carried over to the fix.",
    ].join("\n\n"),
  }));
}

/** How many of the messages to the coder it has read, up to the first that it has not. */
async function countMessagesRead(job: Job<"code">): Promise<number> {
  const said = messagesTo(job.latest(), job.task.issue);
  if (said.length === 0) return 0;
  const thread = must(threadOf(job.task), "conversation");
  const answered = answeredTurns(await readThread({ stream: job.stream, thread }));
  return said.filter(({ dropped }, index) => dropped || promptIndex(answered, `message:${index}`) !== -1).length;
}

/** One attempt: the coder works, and the factory commits whatever it left and checks that against the contract. */
export async function code(job: Job<"code">): Promise<void> {
  const { run, task } = job;
  const key = task.issue;
  const issue = issueAt(run, key);
  const attempt = lastAttempt(issue);
  const resumed = attempt.prepared && (attempt.checkpoint ?? attempt.prepared.start);
  const context = await openJobContext(job, resumed ? [resumed] : commitsFor(run, issue, attempt.attemptBase));
  const prepared = attempt.prepared ?? (await prepareAttempt(context, key));
  if (!prepared) return;
  const start = resumed ?? prepared.start;

  const isStored = (commit: string): boolean => commit === lastAttempt(issueAt(job.latest(), key)).checkpoint;
  const recordAt = (commit: string, decide: (now: Run) => RunEvent[]): Promise<void> =>
    context.recordWith(isStored(commit) ? [commit] : [prepared.base, commit], decide);
  async function checkpoint(workspace: Workspace, results: RunEvent[]): Promise<void> {
    const { commit } = await commitWork(context, key, { workspace, isUnfinished: true });
    const saved = isStored(commit) ? [] : [event("attempt.checkpointed", { issue: key, commit })];
    await recordAt(commit, () => [...results, ...saved]);
  }

  const notes = await studyAhead(context, key, { commit: start, change: { base: prepared.base } });
  if (!notes) return;
  const input = { ...(await coderInput(context, key, prepared)), notes };
  const options = {
    commit: start,
    change: { base: prepared.base, isUncommitted: true },
    workspace: { claims: input.contract.claims, regenerated: run.signed?.baseline.regenerated },
    model: { stronger: attempt.stronger },
    checkpoint,
    messages: () => [...peoplesMessages(job.latest(), key), ...noticesTo(job.latest(), key)],
    async betweenSteps() {
      if (takeInFixes(job.latest(), key).length > 0) await job.record((now) => takeInFixes(now, key));
    },
  };
  const doneBy = attempt.mendedOn ? `Mended by a person on ${attempt.mendedOn}.` : "Written from the signed plan.";
  const mend: CoderEnding = { kind: "submitted", summary: doneBy };
  const result =
    attempt.mendedOn || settingsWrittenBy(run, key)
      ? { ending: mend, workspace: undefined, results: [] }
      : await runRole(context, options, mayAsk(job, coderTask(input)));
  if (!result) return;

  const isUnfinished = !("ending" in result && "kind" in result.ending && result.ending.kind === "submitted");
  const { commit: left, unstorable } = await commitWork(context, key, { workspace: result.workspace, isUnfinished });
  const read = await countMessagesRead(job);
  const stop = (block: Block): Promise<void> =>
    recordAt(left, (now) => [
      ...result.results,
      event("attempt.given-up", { issue: key, commit: left, block }),
      ...passOnUnread(now, key, { read, gaveUp: true }),
    ]);
  if ("noVerdict" in result)
    return stop({ limit: "no-verdict", reason: `The coder neither submitted nor gave up. ${result.noVerdict}` });
  if ("asked" in result.ending) {
    const asked = { ...result.ending.asked, issue: key, leftToAgent: false };
    const saved = event("attempt.checkpointed", { issue: key, commit: left });
    return recordAt(left, (now) => [...result.results, saved, ...askQuestion(now, asked)]);
  }
  if (result.ending.kind === "gave-up")
    return stop({ limit: "gave-up", reason: `The coder gave up: ${result.ending.reason}` });

  const { kind: _, outdated: ids, ...said } = result.ending;
  const outdated =
    ids &&
    input.statements
      ?.filter(({ id }) => ids.includes(id))
      .map(({ text }) => text)
      .filter((text) => ![...(said.assumptions ?? []), ...(said.notChecked ?? [])].includes(text));
  const { commit, faults } = await screenWork(context, key, left, result.workspace);
  const { files, defects } = await checkContract(context, key, commit);
  const findings = await prepareFindings(
    context,
    { source: "contract", raisedOn: key, commit },
    unstorable ? [unstorable] : [...faults, ...defects],
  );
  await recordAt(commit, (now) => [
    ...result.results,
    event("attempt.submitted", { issue: key, commit, files, ...said, outdated }),
    ...findings(now),
    ...passOnUnread(now, key, { read, gaveUp: false }),
  ]);
}
