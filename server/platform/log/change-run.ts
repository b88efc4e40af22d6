import type pg from "pg";
import type { LoggedRunEvent, RunEvent, RunEventData } from "@/server/core/run/events";
import { evolve, newRun } from "@/server/core/run/evolve";
import { reconcile } from "@/server/core/run/reconcile";
import type { Run } from "@/server/core/run/state";
import { hideRows } from "../projections/hide-rows";
import { projectRun } from "../projections/project-run";
import { wakeRunFollowers, wakeWork } from "../queue/wake-jobs";
import { inStream, type StreamTransaction } from "./in-stream";
import { foldRun, keepRun, keptRun, loadRun, type RunAt } from "./load-run";
import { redactorOf, reveal } from "./redact";
import { runStream } from "./streams";
import { CANCEL_CHANNEL } from "./watch";

/** Nothing follows from these, and they are most of a log, so the reconciler is spared them. */
const INERT = new Set<string>(["turn", "model.reserved", "attempt.checkpointed", "validation.recorded"]);

export type Decide = (run: Run, transaction: { client: pg.PoolClient; at: number }) => RunEvent[] | Promise<RunEvent[]>;

interface Changed extends RunAt {
  events: LoggedRunEvent[];
}

/** The events as a later reading of the log gives them, so that the state is the same in every process. */
function log(transaction: StreamTransaction, events: readonly RunEvent[]): LoggedRunEvent[] {
  return transaction.redactor.restore(transaction.append(events));
}

function append(
  transaction: StreamTransaction,
  change: { before: Run | null; from: Run; decided: LoggedRunEvent[]; finished?: string },
): Changed {
  const { before, from, decided } = change;
  const evolved = evolve(from, decided);
  const next = decided.every(({ type }) => INERT.has(type))
    ? { run: evolved, events: [] }
    : reconcile(evolved, transaction.at, change.finished);
  const events = [...decided, ...log(transaction, next.events)];
  transaction.write(...hideRows(projectRun({ before, after: next.run, events }), next.run, transaction.redactor));
  for (const { type, data } of events) {
    if (type === "work.ended" && data.outcome === "stopped" && data.work.lease)
      transaction.notify(CANCEL_CHANNEL, data.work.id);
  }
  return { run: next.run, seq: transaction.seq + events.length, events };
}

function afterCommit({ run, seq, events }: Changed): void {
  keepRun({ run, seq });
  wakeWork(run, events);
  wakeRunFollowers(run, events);
}

/**
 * The one way to change a run. Under its lock, `decide` sees the current state and names events; they are appended
 * with all that follows from them, and projected. `finished` is the key of the work that reports.
 */
export async function changeRun({
  runId,
  decide,
  finished,
}: {
  runId: string;
  decide: Decide;
  finished?: string;
}): Promise<Run> {
  // A first reading can be long, and must not hold the lock.
  if (!keptRun(runId)) await loadRun(runId);
  const { run } = await inStream(
    runStream(runId),
    async (transaction) => {
      const known = keptRun(runId);
      const before = (known?.seq === transaction.seq ? known : await foldRun(runId, transaction.client)).run;
      const decided = log(transaction, await decide(before, transaction));
      return append(transaction, { before, from: before, decided, finished });
    },
    afterCommit,
  );
  return run;
}

/** Starting a run that exists does nothing. */
export async function startRun(given: RunEventData["run.filed"], following: RunEvent[]): Promise<void> {
  const stream = runStream(given.id);
  await redactorOf(stream, { projectId: given.projectId });
  // They may have been copied from a page, from another run or from a recurring brief.
  const [filed, more] = await reveal([given, following] as const, stream);
  await inStream(
    stream,
    async (transaction) => {
      if (transaction.seq > 0) return null;
      const decided = log(transaction, [{ type: "run.filed", data: filed }, ...more]);
      const from = newRun(decided[0]?.data as typeof filed, transaction.at);
      return append(transaction, { before: null, from, decided });
    },
    (started) => started && afterCommit(started),
  );
}
