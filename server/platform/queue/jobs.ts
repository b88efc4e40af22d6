import type { z } from "zod";
import type { ErrorCode } from "@/server/core/errors";

/** The catalogue in `workers/jobs` adds its short jobs to this, so that callers get their types without importing a worker. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface ShortJobs {}

export type JobName = keyof ShortJobs;
export type JobPayload<Name extends JobName> = z.input<ShortJobs[Name]["payload"]>;
export type JobResult<Name extends JobName> = Awaited<ReturnType<ShortJobs[Name]["run"]>>;

/** What the queue carries of a short job. Payloads and answers are JSON text, since its own columns refuse some characters. */
export interface JobMessage {
  payload: string;
  /** Set where a caller awaits the job: the id that cancels it. */
  awaitedAs?: string;
  answer?: string;
}

/** A failure without a code is the factory's own. `declined` means that another worker may succeed. */
export type JobAnswer = { result: unknown } | { code?: ErrorCode; message: string; declined: boolean };

/** Carries the id of a job that has been answered. */
export const ANSWERED_CHANNEL = "millwright_answered";
