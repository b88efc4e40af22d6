import type { Turn } from "@/server/core/agents/turn";
import type { FileChange } from "@/server/core/changes/file-change";
import { event, type RunEvent } from "@/server/core/run/events";
import { hasCodeChanged } from "@/server/core/run/findings/anchors";
import { type CodeReview, defectsOf, pathOf } from "@/server/core/run/findings/defect";
import {
  findingsForAttempt,
  isStanding,
  lastReviewFinished,
  settledByReview,
} from "@/server/core/run/findings/settle-findings";
import type { Finding } from "@/server/core/run/findings/state";
import { issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { criteriaForAttempt, criteriaForWhole, filesOf, verdictsOn } from "@/server/core/run/reviews/criteria";
import { isPageFile } from "@/server/core/run/reviews/looks";
import type { Criterion, ReviewRecord } from "@/server/core/run/reviews/state";
import { isReviewedAsWhole } from "@/server/core/run/reviews/whole";
import type { Run } from "@/server/core/run/state";
import { threadOf } from "@/server/core/run/task";
import { readThread } from "@/server/runs/read-thread";
import { type ReviewerInput, reviewerTask } from "@/workers/agent/roles/reviewer";
import type { Diff } from "@/workers/agent/roles/sections";
import { type JobContext, openJobContext } from "@/workers/jobs/context/job-context";
import { extraReviewers } from "@/workers/jobs/roles/choose-agent";
import { type RoleOptions, runToVerdict } from "@/workers/jobs/roles/run-role";
import type { Job } from "@/workers/runtime/leased-job";
import { targetOf } from "./find-target";
import { judgeInput, leftOutOf } from "./judge-input";
import { keepLooks } from "./keep-looks";
import { prepareFindings, readNamedFiles } from "./prepare-findings";
import { readGateResults } from "./read-gate-results";

const MAX_BRANCH_DIFF = { bytes: 20_000, files: 100 };

interface Reviewed {
  /** Null for the review of the whole. */
  issue: string | null;
  base: string;
  commit: string;
  /** The latest commit of the default branch that `commit` holds. */
  target: string;
  files: string[];
  criteria: Criterion[];
  isWhole: boolean;
  earlier: Finding[];
  gatesDone(run: Run): boolean;
  finished(review: ReviewRecord, run: Run): RunEvent;
}

/** The files of which the change's own diff is not the whole story. Their diff is shown only while it is short. */
async function readRestOfBranch(
  { repository }: JobContext,
  { base, commit, target }: Reviewed,
  branch: FileChange[],
): Promise<{ files: string[]; diff?: Diff; unseen: string[] }> {
  const before = new Set((await repository.changes(target, base)).map(({ path }) => path));
  const changes = branch.filter(({ path }) => before.has(path));
  const files = changes.map(({ path }) => path);
  const isFew = files.length > 0 && files.length <= MAX_BRANCH_DIFF.files;
  const diff = isFew
    ? await repository.diff(target, commit, { paths: files, maxBytes: MAX_BRANCH_DIFF.bytes })
    : undefined;
  return diff && !diff.cut ? { files, diff, unseen: leftOutOf(diff, changes) } : { files, unseen: files };
}

/** What the reviewer is shown, and the record of it that the evidence rests on. */
async function readChange(
  context: JobContext,
  change: Reviewed,
): Promise<{
  shown: Pick<ReviewerInput, "subject" | "diff" | "whole" | "files">;
  seen: Pick<ReviewRecord, "files" | "unseen"> & { unseenOfWhole: string[] };
}> {
  const { repository, job } = context;
  const { base, commit, target, isWhole, criteria } = change;
  const [{ subject, diff }, branch, own] = await Promise.all([
    judgeInput(context, change),
    repository.changes(target, commit),
    base === target ? undefined : repository.changes(base, commit),
  ]);
  const rest = isWhole && own ? await readRestOfBranch(context, change, branch) : undefined;
  const judged = new Set([
    ...change.files,
    ...change.earlier.map(({ file }) => file),
    ...criteria.flatMap(({ issue }) => filesOf(issueAt(job.run, issue))),
  ]);
  const files = branch.filter(({ path }) => isWhole || judged.has(path)).map(({ path, blob }) => ({ path, blob }));
  const unseen = leftOutOf(diff, own ?? branch);
  const earlier = new Set(rest?.files);
  const unseenOfWhole = [...unseen.filter((path) => !earlier.has(path)), ...(rest?.unseen ?? [])];
  const whole = isWhole ? { files: [...earlier], diff: rest?.diff } : undefined;
  return {
    shown: { subject, diff, whole, files: (own ?? branch).map(({ path }) => path) },
    seen: { files, unseen, unseenOfWhole },
  };
}

async function judge(context: JobContext, change: Reviewed): Promise<void> {
  const { job } = context;
  const { issue, commit, criteria, earlier } = change;
  const [{ shown, seen }, earlierTexts] = await Promise.all([
    readChange(context, change),
    readNamedFiles(context, commit, earlier),
  ]);
  const input = {
    ...shown,
    commit,
    criteria,
    settings: context.settings,
    earlierFindings: earlier.map((finding) => ({
      ...finding,
      isChanged: isStanding(finding) && hasCodeChanged(finding, earlierTexts.get(finding.file ?? "")),
    })),
    async gateResults() {
      await job.until((run) => change.gatesDone(run) || undefined);
      return readGateResults(job.run.id, commit);
    },
  };
  const readTurns = (thread = must(threadOf(job.task), "conversation")): Promise<Turn[]> =>
    readThread({ stream: job.stream, thread });
  const ask = (part?: RoleOptions["part"]): Promise<CodeReview | null> =>
    runToVerdict(
      context,
      { commit, change: { base: change.base }, part },
      reviewerTask({ ...input, readTurns: () => readTurns(part?.thread) }),
    );
  const review = await ask();
  if (!review) return;
  const wordings = criteria.map(({ text }) => text);
  const defects = defectsOf(review, wordings);
  // They run in turn, as one that must wait gives up the job's lease, and with it any reply that another is paying for.
  for (const agent of await extraReviewers(context, change.files)) {
    const extra = await ask({ agent, thread: `${job.key}:${agent.name}` });
    if (!extra) return;
    defects.push(...defectsOf(extra, wordings));
  }
  const source = issue ? "review" : "last-review";
  const findings = await prepareFindings(context, { source, raisedOn: issue, commit }, defects);
  const changesPage = (key: string): boolean =>
    [...(key === issue ? change.files : []), ...filesOf(issueAt(job.run, key))].some(isPageFile);
  const looks = await keepLooks(context, { review, commit, criteria, readTurns, changesPage });
  const { unseenOfWhole, ...ofChange } = seen;
  const notes = (review.files ?? []).map(({ file, change: text }) => ({ path: pathOf(file), text }));
  const whole = change.isWhole ? { summary: review.summary || null, notes, unseen: unseenOfWhole } : undefined;
  await job.record((run) => {
    const raised = findings(run);
    const settled = settledByReview({
      earlier,
      mended: review.mended ?? [],
      reported: defects,
      raised: raised.flatMap(({ type, data }) => (type === "finding.raised" ? data.finding : [])),
      texts: earlierTexts,
    });
    const verdicts = verdictsOn(criteria, review.criteria, looks);
    return [change.finished({ verdicts, ...ofChange, whole, settled }, run), ...raised];
  });
}

/** The held-out review of one attempt, beside its gates. */
export async function review(job: Job<"review">): Promise<void> {
  const { run } = job;
  const key = job.task.issue;
  const issue = issueAt(run, key);
  const submission = must(lastAttempt(issue).submission, "submission");
  const { base, commit, files } = submission;
  const context = await openJobContext(job, [base, commit]);
  return judge(context, {
    issue: key,
    base,
    commit,
    files,
    target: await targetOf(context, issue, submission),
    criteria: criteriaForAttempt(run, issue),
    isWhole: isReviewedAsWhole(run, issue),
    earlier: findingsForAttempt(run, issue),
    gatesDone: (now) => lastAttempt(issueAt(now, key)).checks !== null,
    finished: (record) => event("attempt.reviewed", { issue: key, review: record }),
  });
}

/** The review of the whole integration diff against the brief, for what falls between issues. */
export async function lastReview(job: Job<"last-review">): Promise<void> {
  const { run } = job;
  const { base, commit } = must(run.lastReview, "last review");
  return judge(await openJobContext(job, [base, commit]), {
    issue: null,
    base,
    commit,
    target: base,
    files: [],
    criteria: criteriaForWhole(run),
    isWhole: true,
    earlier: Object.values(run.findings).filter(({ rule }) => !rule),
    gatesDone: ({ train }) => train?.composed?.commit !== commit || train.result !== null,
    finished: (record, now) => lastReviewFinished(now, record),
  });
}
