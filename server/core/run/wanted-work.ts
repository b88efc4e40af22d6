import { syncWork, type Wanted } from "@/server/core/work/reconcile";
import { taskKey } from "@/server/core/work/state";
import { openQuestionOf } from "./amendments/questions";
import { event, type RunEvent, type RunEventData } from "./events";
import { hasOpenS1 } from "./findings/decide-findings";
import { attemptBaseFor, isCandidate, isUnfunded, stoppedIssues } from "./issues/dependencies";
import { blameFor } from "./issues/judge-issues";
import { priorityOf } from "./issues/start-attempts";
import type { Issue } from "./issues/state";
import { changesBehaviour, issuesInOrder, lastAttempt } from "./lookup";
import { planningTasks } from "./plan/advance-plan";
import { shippingTasks } from "./shipping/pull-request";
import type { Run } from "./state";
import { issueOf, roleOf, type Task, threadOf } from "./task";
import { isAllowed } from "./trial";

function issueTasks(run: Run, issue: Issue, stopped: Set<string>): Task[] {
  const { key } = issue.contract;
  if ((issue.status !== "coding" && issue.status !== "judging") || issue.paused || stopped.has(key)) return [];
  const { number, revision, prepared, checks, review, fixesTaken } = lastAttempt(issue);
  const attempt = { issue: key, attempt: number };
  const testsDue = run.signed?.settings.heldOutTests === true && changesBehaviour(issue.contract) && !issue.heldOut;
  const tasks: Task[] = testsDue && prepared ? [{ kind: "write-tests", issue: key }] : [];
  if (issue.status === "coding" && !openQuestionOf(run, key))
    return [{ kind: "code", ...attempt, ...(fixesTaken && { fixes: fixesTaken.length }) }, ...tasks];
  if (!isCandidate(issue)) return tasks;
  if (!checks && !testsDue) tasks.push({ kind: "check", ...attempt, revision });
  if (!review && !testsDue) tasks.push({ kind: "review", ...attempt });
  if (blameFor(run, issue, stopped) === "stale" && attemptBaseFor(run, issue, stopped))
    tasks.push({ kind: "carry", ...attempt, revision });
  return tasks;
}

function runTasks(run: Run): Task[] {
  const { integration, train, lastReview } = run;
  const tasks = planningTasks(run);
  for (const { id, votes, status, raisedOn } of Object.values(run.findings)) {
    for (const { judge, verdict, counts } of votes) {
      const due = verdict === null && (!counts || status === "unverified");
      if (due) tasks.push({ kind: "verify", issue: raisedOn, finding: id, judge });
    }
  }
  if (train && !train.result) tasks.push({ kind: "train", number: train.number });
  if (lastReview?.generation === run.generation && !lastReview.done)
    tasks.push({ kind: "last-review", generation: run.generation });
  if (integration?.train && integration.published !== integration.head && !hasOpenS1(run)) {
    tasks.push({ kind: "publish", commit: integration.head });
  }
  return tasks;
}

function isFunded(run: Run, task: Task): boolean {
  return !roleOf(task) || !isUnfunded(run, issueOf(task), roleOf(task));
}

/** All the work that should exist now. */
function wantedWork(run: Run): Map<string, Wanted<Task>> {
  if (run.ended || run.paused || run.halt) return new Map();
  const stopped = stoppedIssues(run);
  const wanted = [
    ...issuesInOrder(run).flatMap((issue) =>
      issueTasks(run, issue, stopped).map((task) => ({ task, priority: priorityOf(issue) })),
    ),
    // The run's own work waits behind that of its issues. Only the last train is on the critical path.
    ...runTasks(run).map((task) => ({ task, priority: task.kind === "train" && run.train?.finalFor !== null ? 2 : 0 })),
  ];
  wanted.push(...shippingTasks(run, wanted.length === 0).map((task) => ({ task, priority: 0 })));
  const funded = wanted.filter(({ task }) => isAllowed(run, task) && isFunded(run, task));
  return new Map(funded.map((each) => [taskKey(each.task), each]));
}

/** Work whose agent gave no verdict stops waiting for a person once it is no longer wanted. */
export function forgetStuckWork(run: Run): RunEvent[] {
  const stuck = Object.keys(run.stuck);
  if (stuck.length === 0 || run.paused || run.halt) return [];
  const wanted = wantedWork(run);
  return stuck.filter((key) => !wanted.has(key)).map((key) => event("work.forgotten", { key }));
}

/** Whether a judge's work was overtaken. One that only waits goes on later with the same conversation. */
export function isAbandoned(run: Run, { outcome, work: { task } }: RunEventData["work.ended"]): boolean {
  if (outcome !== "stopped" || !["review", "last-review", "verify"].includes(task.kind)) return false;
  const waits = run.paused || run.halt || !isFunded(run, task) || run.issues[issueOf(task) ?? ""]?.paused;
  return run.ended !== null || !waits;
}

function codersFirst(a: Wanted<Task>, b: Wanted<Task>): number {
  return Number(b.task.kind === "code") - Number(a.task.kind === "code") || b.priority - a.priority;
}

/** Requests and ends work, so that the run has what it wants. `finished` is the work whose result just came in. */
export function syncRunWork(run: Run, finished: string | null): RunEvent[] {
  const wanted = wantedWork(run);
  for (const key of Object.keys(run.stuck)) wanted.delete(key);
  // A call that is being paid for runs to its end, so that the meter has the provider's own count.
  const calling = new Set(Object.values(run.meter.reservations).map(({ work }) => work));
  const staying = Object.entries(run.work).flatMap(([key, work]) =>
    wanted.delete(key) || calling.has(key) ? work : [],
  );
  // Only one piece of work at a time adds to a conversation.
  const busy = new Set(staying.flatMap(({ task }) => threadOf(task) ?? []));
  const starting = [...wanted.values()].filter(({ task }) => !busy.has(threadOf(task) ?? "")).sort(codersFirst);
  // Work that reports a spent budget has no result yet.
  const reporting = run.work[finished ?? ""];
  const done = reporting && isFunded(run, reporting.task) ? finished : null;
  return syncWork(run, [...staying, ...starting], done).map((each) =>
    each.type === "work.ended" && isAbandoned(run, each.data)
      ? event(each.type, { ...each.data, abandoned: true })
      : each,
  );
}
