import type { Attempt } from "@/server/core/run/issues/state";
import { formatDuration, plural } from "@/server/core/text/format";
import { shortCommit } from "../evidence/wording";
import { issuesInOrder } from "../run/lookup";
import type { Run } from "../run/state";
import { CAUSES, count, MAX_ROWS, table, text, timeOf } from "./report-parts";

export interface RunAct {
  type: string;
  at: number;
  actorName: string;
}

type Moment = [at: number, what: string];

/** The acts that a run's state does not keep. */
const ACTS: Record<string, string> = {
  "run.answered": "answered a question",
  "run.paused": "paused the run",
  "run.resumed": "resumed the run",
  "run.approved": "approved the merge",
  "plan.signed": "signed the plan",
  "issue.unblocked": "unblocked an issue",
  "issue.dropped": "dropped an issue",
  "finding.ruled": "waived or dismissed a finding",
  "gate.rerun": "had gates run again",
  "work.retried": "retried stuck work",
  "budget.raised": "changed a budget",
  "budget.lowered": "changed a budget",
};
export const TIMELINE_ACTS = Object.keys(ACTS);

function attemptMoment(key: string, { number, startedAt, endedAt, failure, merged }: Attempt): Moment {
  const took = endedAt === null ? "" : `, ${formatDuration(endedAt - startedAt)}`;
  const fate = failure ? `: failed (${CAUSES[failure.cause].toLowerCase()})` : merged ? ": merged" : "";
  return [startedAt, `${text(key)}, attempt ${number}${took}${fate}`];
}

function endMoments({ readyAt, ended, integration }: Run): Moment[] {
  const head = integration ? ` at ${shortCommit(integration.head)}` : "";
  const ends = { merged: `Merged${head}`, cancelled: "Cancelled", compared: "Compared" };
  return [
    ...(readyAt === null ? [] : [[readyAt, "Ready to merge"] as Moment]),
    ...(ended ? [[ended.at, ends[ended.how]] as Moment] : []),
  ];
}

/** A long one loses its middle, as the end says how the run came out. */
export function timelineTable(run: Run, acts: RunAct[]): string {
  const moments: Moment[] = [
    [run.filedAt, `${text(run.filedBy.name)} filed the brief`],
    ...run.plans.map(({ at, version, draft, author }): Moment => {
      const issues = plural(draft.issues.length, "issue");
      return [at, `${author ? text(author.name) : "The planner"} proposed version ${version} of the plan: ${issues}`];
    }),
    ...acts.map(({ at, type, actorName }): Moment => [at, `${text(actorName)} ${ACTS[type]}`]),
    ...issuesInOrder(run).flatMap(({ contract, attempts }) =>
      attempts.map((each) => attemptMoment(contract.key, each)),
    ),
    ...endMoments(run),
  ];
  const rows = moments
    .sort(([a], [b]) => a - b)
    .map(([at, what]) => [timeOf(at), at > run.filedAt ? formatDuration(at - run.filedAt) : "", what]);
  const over = rows.length - MAX_ROWS + 1;
  if (over > 1) rows.splice(MAX_ROWS / 2, over, ["…", "", `${count(over)} more are not shown`]);
  return table(["Time (UTC)", "After", "What"], rows);
}
