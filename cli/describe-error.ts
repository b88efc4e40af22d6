import { messageOf } from "@/server/core/errors";

/** A failed connection to a name with several addresses has no message of its own, only one for each address. */
export function describeError(error: unknown): string {
  return error instanceof AggregateError && !error.message ? describeError(error.errors[0]) : messageOf(error);
}
