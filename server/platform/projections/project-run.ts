import type { LoggedRunEvent, RunEvent } from "@/server/core/run/events";
import type { Finding } from "@/server/core/run/findings/state";
import type { Issue } from "@/server/core/run/issues/state";
import type { Run } from "@/server/core/run/state";
import { issueOf, roleOf, type Task, threadOf } from "@/server/core/run/task";
import { costOf } from "@/server/core/work/meter-state";
import { runStream } from "../log/streams";
import { insert, put, type Row, type RowWrite, remove } from "../log/write-rows";
import { changed, dateOf } from "./changed";
import { projectActs } from "./project-acts";
import { type OwnerChange, projectWork, type WorkLabels } from "./project-work";

/** The part of a run that has no table of its own. */
export type RunRest = Omit<Run, "brief" | "plans" | "issues" | "findings">;

function runRow({ brief: _brief, plans: _plans, findings: _findings, issues, ...rest }: Run): Row<"Run"> {
  const live = Object.values(issues).filter(({ status }) => status !== "dropped");
  return {
    id: rest.id,
    projectId: rest.projectId,
    title: rest.title,
    status: rest.status,
    filedById: rest.filedBy.id,
    filedByName: rest.filedBy.name,
    filedAt: new Date(rest.filedAt),
    updatedAt: new Date(rest.updatedAt),
    readyAt: dateOf(rest.readyAt),
    endedAt: dateOf(rest.ended?.at),
    issuesTotal: live.length,
    issuesMerged: live.filter(({ status }) => status === "merged").length,
    tokens: rest.meter.total.tokens,
    costUsd: costOf(rest.meter.total),
    state: rest satisfies RunRest,
  };
}

function issueRow(run: Run, issue: Issue): Row<"Issue"> {
  const { key, title, kind } = issue.contract;
  return {
    runId: run.id,
    key,
    projectId: run.projectId,
    title,
    kind,
    status: issue.block ? "blocked" : issue.paused ? "paused" : issue.status,
    attempts: issue.attempts.length,
    failures: issue.attempts.filter(({ failure }) => failure?.counted).length,
    tokens: issue.spending.tokens,
    costUsd: costOf(issue.spending),
    filedAt: new Date(run.filedAt),
    state: issue,
  };
}

function opinionRows(runId: string, { id, votes }: Finding): Row<"Opinion">[] {
  const verifier = votes.find(({ judge }) => judge === null)?.verdict ?? null;
  return votes.flatMap(({ judge, verdict }) =>
    judge === null ? [] : [{ runId, findingId: id, judge, verdict, verifier }],
  );
}

function projectForgeLink(before: Run | null, { id, projectId, forge, ended }: Run): RowWrite {
  const isNews = (forge.source || forge.pull) && (before?.forge !== forge || before.ended !== ended);
  const { number: issue = null, labelling = null } = forge.source ?? {};
  const row = { runId: id, projectId, issue, labelling, endedAt: dateOf(ended?.at), finished: forge.finished };
  return put("ForgeLink", isNews ? [row] : []);
}

/** The rows that events add, whatever the state. */
function projectRunEvents({ id: runId, projectId }: Run, events: readonly LoggedRunEvent[]): RowWrite[] {
  const uses: Row<"LessonUse">[] = [];
  const failures: Row<"Failure">[] = [];
  const validations: Row<"Validation">[] = [];
  for (const { type, data, seq, at } of events) {
    if (type === "attempt.failed") {
      const { cause, counted } = data.failure;
      failures.push({ runId, projectId, seq, issueKey: data.issue, cause, counted, at: new Date(at) });
    } else if (type === "lessons.given") {
      uses.push(...data.ids.map((lessonId) => ({ lessonId, runId, work: data.work })));
    } else if (type === "validation.recorded") {
      const { validation, issue, attempt, train } = data;
      validations.push({ runId, number: validation.number, issueKey: issue, attempt, train, state: validation });
    }
  }
  return [
    projectActs(runStream(runId), events, { projectId, runId }),
    insert("Failure", failures),
    put("LessonUse", uses),
    insert("Validation", validations),
  ];
}

/** The rows for the parts of the state that changed. With no `before`, that is all of them. */
function projectRunState(before: Run | null, run: Run): RowWrite[] {
  if (before === run) return [];
  const { id: runId, projectId } = run;
  const findings = changed(before?.findings, run.findings);
  const closed = Object.keys(before?.inbox ?? {}).filter((key) => !run.inbox[key]);
  return [
    put("Run", [runRow(run)]),
    projectForgeLink(before, run),
    insert("Brief", before ? [] : [{ runId, text: run.brief }]),
    put(
      "Plan",
      run.plans
        .filter((plan, index) => plan !== before?.plans[index])
        .map((plan) => ({ runId, version: plan.version, state: plan })),
    ),
    put(
      "Issue",
      changed(before?.issues, run.issues).map((issue) => issueRow(run, issue)),
    ),
    put(
      "Finding",
      findings.map((finding) => {
        const { id, severity, status, rule = null, at } = finding;
        return { runId, projectId, id, severity, status, rule, at: new Date(at), state: finding };
      }),
    ),
    put(
      "Opinion",
      findings.flatMap((finding) => opinionRows(runId, finding)),
    ),
    remove(
      "InboxItem",
      closed.map((key) => ({ runId, key })),
    ),
    put(
      "InboxItem",
      changed(before?.inbox, run.inbox).map(({ issue, assignee, at, ...need }) => ({
        ...need,
        runId,
        projectId,
        issueKey: issue,
        at: new Date(at),
        assigneeId: assignee?.id ?? null,
        assigneeName: assignee?.name ?? null,
      })),
    ),
  ];
}

function describeTask(task: Task): WorkLabels {
  const attempt = "attempt" in task ? task.attempt : null;
  return { role: roleOf(task), thread: threadOf(task), issueKey: issueOf(task), attempt };
}

export function projectRun(change: OwnerChange<Run, RunEvent>): RowWrite[] {
  const { before, after, events } = change;
  return [
    ...projectRunEvents(after, events),
    ...projectRunState(before, after),
    ...projectWork(change, { describe: describeTask }),
  ];
}

export function issueKeysOf({ issues, plans }: Run): string[] {
  return [...Object.keys(issues), ...plans.flatMap(({ draft }) => draft.issues.map(({ key }) => key))];
}
