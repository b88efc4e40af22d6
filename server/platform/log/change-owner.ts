import type pg from "pg";
import type { AnyEvent } from "@/server/core/work/decider";
import type { WorkEvent } from "@/server/core/work/events";
import type { AnyTask, WorkOwner } from "@/server/core/work/state";
import { projectHidden } from "../projections/project-hidden";
import { wakeWork } from "../queue/wake-jobs";
import { deciderOf } from "./deciders";
import { inStream, type StreamTransaction } from "./in-stream";
import { type Folded, foldOwner, keepOwner, keptOwner } from "./load-owner";
import { redactorOf, reveal } from "./redact";
import { type LoggedEvent, runStream } from "./streams";
import { CANCEL_CHANNEL } from "./watch";

/** Nothing follows from these, and they are most of a log, so the reconciler is spared them. */
const INERT = new Set(["turn", "model.reserved", "attempt.checkpointed", "validation.recorded"]);

export type DecideOn<State, Event> = (
  state: State,
  transaction: { client: pg.PoolClient; at: number },
) => Event[] | Promise<Event[]>;

interface Appended extends Folded {
  /** The decider's own events are among them, and mean nothing to the kernel. */
  events: (WorkEvent<AnyTask> & LoggedEvent)[];
}

/** The events as a later reading of the log gives them, so that the state is the same in every process. */
function log(transaction: StreamTransaction, events: readonly AnyEvent[]): LoggedEvent[] {
  return transaction.redactor.restore(transaction.append(events));
}

/** Without `before`, the first of the events starts the log. */
function append(
  transaction: StreamTransaction,
  change: { id: string; before: WorkOwner | null; events: AnyEvent[]; finished?: string },
): Appended {
  const { before } = change;
  const decider = deciderOf(change.id);
  const decided = log(transaction, change.events);
  const evolved = decider.evolve(before ?? decider.replay(null, decided.slice(0, 1)), decided);
  const { state, events: following } = decided.every(({ type }) => INERT.has(type))
    ? { state: evolved, events: [] }
    : decider.reconcile(evolved, transaction.at, change.finished);
  const events = [...decided, ...log(transaction, following)] as Appended["events"];
  transaction.write(...projectHidden({ before, after: state, events }, transaction.redactor));
  for (const { type, data } of events) {
    if (type === "work.ended" && data.outcome === "stopped" && data.work.lease)
      transaction.notify(CANCEL_CHANNEL, data.work.id);
  }
  return { state, seq: transaction.seq + events.length, events };
}

function afterCommit({ state, seq, events }: Appended): void {
  keepOwner({ state, seq });
  wakeWork(state, events);
  deciderOf(state.id).wakeFollowers?.(state, events);
}

/**
 * The one way to change a run, a chat or a scribe job. Under its lock, `decide` sees the current state and names
 * events; they are appended with all that follows from them, and projected. `finished` is the key of the work that reports.
 */
export async function changeOwner<State extends WorkOwner = WorkOwner, Event extends AnyEvent = WorkEvent>(change: {
  id: string;
  decide: DecideOn<State, Event>;
  finished?: string;
}): Promise<State> {
  const { id, decide, finished } = change;
  // A first reading can be long, and must not hold the lock.
  if (!keptOwner(id)) await foldOwner(id);
  const { state } = await inStream(
    runStream(id),
    async (transaction) => {
      const known = keptOwner(id);
      const { state: before } = known?.seq === transaction.seq ? known : await foldOwner(id, transaction.client);
      return append(transaction, { id, before, events: await decide(before as State, transaction), finished });
    },
    afterCommit,
  );
  return state as State;
}

/** Starts a log with these events. Starting one that exists does nothing. */
export async function startOwner<Event extends AnyEvent>(
  { id, projectId = "" }: Pick<WorkOwner, "id" | "projectId">,
  given: Event[],
): Promise<void> {
  const stream = runStream(id);
  await redactorOf(stream, { projectId });
  // They may have been copied from a page, from another run or from a recurring brief.
  const events = await reveal(given, stream);
  await inStream(
    stream,
    async (transaction) => (transaction.seq > 0 ? null : append(transaction, { id, before: null, events })),
    (started) => started && afterCommit(started),
  );
}
