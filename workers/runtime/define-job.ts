import type { z } from "zod";

export interface JobControls {
  /** Aborts when the job is cancelled, or its worker stops. */
  signal: AbortSignal;
  /** Lets `task` go on after the job has answered. It stays under the job's signal, and a stopping worker waits for it. */
  keepRunning(task: Promise<unknown>): void;
}

/** A job that keeps nothing in the log, and is safe to repeat. A page awaits it, an event wakes it, or it has a schedule. */
export interface ShortJob<Payload = unknown, Input = unknown, Result = unknown> {
  leased?: false;
  /** It carries ids, and never a secret. */
  payload: z.ZodType<Payload, Input>;
  run(payload: Payload, controls: JobControls): Promise<Result>;
  /** Asked after a failure: what keeps this worker in particular from the job. With an answer, another worker gets it. */
  obstacle?(payload: Payload): Promise<string | null>;
  /** When each worker runs it unasked: every so many seconds, or once as it stops. */
  schedule?: { everySeconds: number; atStart?: true } | "at-stop";
  /** Only a worker that stays runs it, so that no command pays for it unasked. */
  standingOnly?: true;
}

/** A job that a decider wants. It runs under a lease, records its result in the log, and is tried again after a fault. */
export interface LeasedJob<Job extends { task: object } = { task: object }> {
  leased: true;
  payload: z.ZodType<Omit<Job["task"], "kind">>;
  run(job: Job): Promise<void>;
  standingOnly?: true;
}

export type JobDefinition = ShortJob | LeasedJob;

export function defineJob<Payload, Input, Result>(job: ShortJob<Payload, Input, Result>): typeof job {
  return job;
}

export function defineLeasedJob<Job extends { task: object }>(job: Omit<LeasedJob<Job>, "leased">): LeasedJob<Job> {
  return { ...job, leased: true };
}
