export type ErrorCode =
  "invalid" | "not-found" | "unauthorized" | "forbidden" | "conflict" | "too-many" | "unavailable";

/** An error that a person can act on. Its message names the cause and the fix, and is shown without a stack. */
export class MillwrightError extends Error {
  override readonly name = "MillwrightError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** It compares the name, because the web app's bundles each hold their own copy of the class. */
export function isMillwrightError(error: unknown): error is MillwrightError {
  return error instanceof Error && error.name === "MillwrightError";
}

/** Whether only a person can mend the cause. Any other fault may pass, so the work is tried again. */
export function needsPerson(error: unknown): error is MillwrightError {
  return isMillwrightError(error) && error.code !== "unavailable";
}

/** For a `catch` that treats a failure as an answer. It rethrows the factory's own faults, so that the work is retried. */
export function throwIfUnavailable(error: unknown): null {
  if (isMillwrightError(error) && error.code === "unavailable") throw error;
  return null;
}

export function messageOf(error: unknown): string {
  // A failed connection to a name with several addresses has no message of its own, only one for each address.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
