import type { Validation } from "@/server/core/gates/validation";
import { event, type RunEvent } from "@/server/core/run/events";
import { defectsOf, type Review } from "@/server/core/run/findings/defect";
import { findingsAtLastReview } from "@/server/core/run/findings/follow-code";
import type { Finding } from "@/server/core/run/findings/state";
import { findingsOf, issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { pool } from "@/server/platform/db/pool";
import { readBlob } from "@/server/platform/log/blobs";
import { reviewerTask } from "@/workers/agent/roles/reviewer";
import { openJobContext } from "@/workers/jobs/context/job-context";
import { extraReviewers } from "@/workers/jobs/roles/choose-agent";
import { type RoleOptions, runToVerdict } from "@/workers/jobs/roles/run-role";
import type { Job } from "@/workers/runtime/leased-job";
import { judgeInput } from "./judge-input";
import { prepareFindings } from "./prepare-findings";

const LOG_TAIL = 4_000;

async function readGateResults(
  runId: string,
  commit: string,
): Promise<{ text: string; screenshots: { name: string; png: Buffer }[] }> {
  const { rows } = await pool().query<{ state: Validation }>(
    `SELECT state FROM "Validation" WHERE "runId" = $1 AND state->>'commit' = $2 ORDER BY number`,
    [runId, commit],
  );
  const latest = [...new Map(rows.map(({ state }) => [`${state.purpose} ${state.gate}`, state])).values()];
  const texts = latest.map(async ({ gate, purpose, status, summary, failure, log }) => {
    const output = failure ?? (log && purpose === "gate" ? (await readBlob(log))?.toString().slice(-LOG_TAIL) : "");
    return `${gate} (${purpose}): ${status}. ${summary}\n${output ?? ""}`;
  });
  const shots = latest
    .flatMap(({ screenshots }) => screenshots)
    .map(async ({ name, blob }) => ({ name, png: must(await readBlob(blob), "screenshot") }));
  return { text: (await Promise.all(texts)).join("\n\n"), screenshots: await Promise.all(shots) };
}

interface Reviewed {
  /** Null for the review of the whole. */
  issue: string | null;
  base: string;
  commit: string;
  files: string[];
  earlier: Finding[];
  gatesDone(run: Run): boolean;
  finished(review: Review, run: Run): RunEvent;
}

async function judge(job: Job, change: Reviewed): Promise<void> {
  const { issue, commit } = change;
  const criteria = issue ? issueAt(job.run, issue).contract.criteria : [];
  const context = await openJobContext(job, [change.base, commit]);
  const input = {
    ...(await judgeInput(context, change)),
    earlierFindings: change.earlier,
    async gateResults() {
      await job.until((run) => change.gatesDone(run) || undefined);
      return readGateResults(job.run.id, commit);
    },
  };
  const ask = (part?: RoleOptions["part"]): Promise<Review | null> =>
    runToVerdict(context, { commit, part, workspace: { access: "read-only" } }, reviewerTask(input));
  const review = await ask();
  if (!review) return;
  const defects = defectsOf(review, criteria);
  // They run in turn, as one that must wait gives up the job's lease, and with it any reply that another is paying for.
  for (const agent of await extraReviewers(context, change.files)) {
    const extra = await ask({ agent, thread: `${job.key}:${agent.name}` });
    if (!extra) return;
    defects.push(...defectsOf(extra, criteria));
  }
  const source = issue ? "review" : "last-review";
  const findings = await prepareFindings(context, { source, raisedOn: issue, commit }, defects);
  await job.record((run) => [change.finished(review, run), ...findings(run)]);
}

/** The held-out review of one attempt, beside its gates. */
export function review(job: Job<"review">): Promise<void> {
  const key = job.task.issue;
  const issue = issueAt(job.run, key);
  const { base, commit, files } = must(lastAttempt(issue).submission, "submission");
  return judge(job, {
    issue: key,
    base,
    commit,
    files,
    earlier: findingsOf(job.run, issue),
    gatesDone: (run) => lastAttempt(issueAt(run, key)).checks !== null,
    finished: ({ criteria }) => event("attempt.reviewed", { issue: key, criteria }),
  });
}

/** The review of the whole integration diff against the brief, for what falls between issues. */
export function lastReview(job: Job<"last-review">): Promise<void> {
  const { base, commit } = must(job.run.lastReview, "last review");
  return judge(job, {
    issue: null,
    base,
    commit,
    files: [],
    earlier: Object.values(job.run.findings).filter(({ status, rule }) => !rule && status !== "superseded"),
    gatesDone: ({ train }) => train?.composed?.commit !== commit || train.result !== null,
    finished: (_, run) => event("last-review.finished", { findings: findingsAtLastReview(run) }),
  });
}
