import type { RunEvent } from "@/server/core/run/events";
import type { Run, Work } from "@/server/core/run/state";
import type { Task, TaskOf } from "@/server/core/run/task";
import type { Decide } from "@/server/platform/log/change-run";

/** Leased work, as a job sees it. */
export interface AnyJob {
  /** As it was when the lease was taken. */
  readonly run: Run;
  readonly work: Work;
  readonly task: Task;
  readonly key: string;
  readonly token: string;
  readonly stream: string;
  /** Aborts when the work is no longer wanted, the lease is lost or the worker stops. */
  readonly signal: AbortSignal;
  /** As this job last saw it. */
  latest(): Run;
  /** Appends to the run. Once the lease is lost, the job stopped or the disk full, it throws and nothing is written. */
  record(decide: RunEvent[] | Decide): Promise<Run>;
  /** For what has been paid for: it needs only the lease, and waits out the database. `decide` may be repeated. */
  recordPaid(decide: Decide): Promise<Run>;
  /** Waits for other work's result. */
  until<T>(check: (run: Run) => T | undefined): Promise<T>;
  /** Streams output to whoever is watching. */
  live(gate: string | null, text: string): void;
  /** Marks a paid call, which a stopping worker gives time to end. Call the result when it has settled. */
  beginCall(): () => void;
  /** Runs when the job has ended, off the critical path. */
  onEnd(cleanUp: () => Promise<unknown>): void;
}

export type Job<Kind extends Task["kind"]> = AnyJob & { readonly task: TaskOf<Kind> };
