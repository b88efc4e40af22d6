import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import type { LeasedJob } from "./leased-job";

export interface JobControls {
  /** Aborts when the job is cancelled, or its worker stops. */
  signal: AbortSignal;
  /** Lets `task` go on after the job has answered. It stays under the job's signal, and a stopping worker waits for it. */
  keepRunning(task: Promise<unknown>): void;
}

interface JobSchedule {
  everySeconds?: number;
  atStart?: true;
  /** In the last few seconds of a worker. */
  atStop?: true;
  /** For a worker's care of itself, which must go on while the queue is down. Otherwise one worker runs it for all. */
  onEachWorker?: true;
  /** Only a worker that stays runs it, so that no command pays for it unasked. */
  standingOnly?: true;
}

/** A job that needs no lease, because it is safe to repeat. A page awaits it, an event wakes it, or it has a schedule. */
export interface ShortJob<Payload = unknown, Input = unknown, Result = unknown> {
  /** It carries ids, and never a secret. */
  payload: z.ZodType<Payload, Input>;
  run(payload: Payload, controls: JobControls): Promise<Result>;
  /** Asked after a failure: what keeps this worker in particular from the job. With an answer, another worker gets it. */
  obstacle?(payload: NoInfer<Payload>): Promise<string | null>;
  /** When it runs unasked. */
  schedule?: JobSchedule;
}

export interface Catalogue {
  leased: Record<string, LeasedJob>;
  short: Record<string, ShortJob>;
  /** Asked before a lease is taken: what keeps this worker in particular from an owner's work. */
  leasedObstacle(ownerId: string): Promise<string | null>;
}

export function defineJob<Payload, Input, Result>(job: ShortJob<Payload, Input, Result>): typeof job {
  return job;
}

export function defineScheduledJob(schedule: JobSchedule, run: ShortJob["run"]): ShortJob {
  return { payload: z.object({}), schedule, run };
}

export function parsePayload(name: string, { payload }: ShortJob | LeasedJob, given: unknown): unknown {
  const parsed = payload.safeParse(given);
  if (parsed.success) return parsed.data;
  throw new MillwrightError("invalid", `The job "${name}" has a wrong payload. ${z.prettifyError(parsed.error)}`);
}
