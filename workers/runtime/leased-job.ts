import type { z } from "zod";
import type { RunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import type { Task, TaskOf } from "@/server/core/run/task";
import type { WorkEvent } from "@/server/core/work/events";
import type { AnyTask, Work, WorkOwner } from "@/server/core/work/state";
import type { DecideOn } from "@/server/platform/log/change-owner";

/** Leased work of a run, a chat or a scribe job, as the job that does it sees it. */
export interface AnyJob<Owner = WorkOwner, Event = WorkEvent, OwnTask = AnyTask> {
  /** As it was when the lease was taken. */
  readonly owner: Owner;
  readonly work: Work<OwnTask>;
  readonly task: OwnTask;
  readonly key: string;
  readonly token: string;
  readonly stream: string;
  /** Aborts when the work is no longer wanted, the lease is lost or the worker stops. */
  readonly signal: AbortSignal;
  /** The owner as this job last saw it. */
  latest(): Owner;
  /** Appends to the log. Once the lease is lost, the job stopped or the disk full, it throws and nothing is written. */
  record(decide: Event[] | DecideOn<Owner, Event>): Promise<Owner>;
  /** For what has been paid for: it needs only the lease, and waits out the database. `decide` may be repeated. */
  recordPaid(decide: DecideOn<Owner, Event>): Promise<Owner>;
  /** Waits for other work's result. */
  until<T>(check: (owner: Owner) => T | undefined): Promise<T>;
  /** Streams output to whoever is watching. */
  live(gate: string | null, text: string): void;
  /** Marks a paid call, which a stopping worker gives time to end. Call the result when it has settled. */
  beginCall(): () => void;
  /** Runs when the job has ended, off the critical path. */
  onEnd(cleanUp: () => Promise<unknown>): void;
}

/** Leased work of a run. */
export type Job<Kind extends Task["kind"] = Task["kind"]> = AnyJob<Run, RunEvent, Task> & {
  readonly task: TaskOf<Kind>;
  /** The same as `owner`. */
  readonly run: Run;
};

/** A job that a decider wants. It runs under a lease, records its result in the log, and is tried again after a fault. */
export interface LeasedJob<Job extends { task: object } = { task: object }> {
  payload: z.ZodType<Omit<Job["task"], "kind">>;
  run(job: Job): Promise<void>;
  standingOnly?: true;
}
