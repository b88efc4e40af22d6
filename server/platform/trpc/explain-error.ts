import { type TRPC_ERROR_CODE_KEY, TRPCError } from "@trpc/server";
import { z } from "zod";
import { type ErrorCode, isMillwrightError } from "@/server/core/errors";

const CODES: Record<ErrorCode, TRPC_ERROR_CODE_KEY> = {
  invalid: "BAD_REQUEST",
  "not-found": "NOT_FOUND",
  unauthorized: "UNAUTHORIZED",
  forbidden: "FORBIDDEN",
  conflict: "CONFLICT",
  "too-many": "TOO_MANY_REQUESTS",
  unavailable: "SERVICE_UNAVAILABLE",
};

/** The error as a person should read it. What nobody foresaw stays INTERNAL_SERVER_ERROR. */
export function explainError(error: TRPCError): TRPCError {
  const { cause } = error;
  if (isMillwrightError(cause)) return new TRPCError({ code: CODES[cause.code], message: cause.message, cause });
  if (error.code !== "BAD_REQUEST" || !(cause instanceof z.ZodError)) return error;
  const [issue] = cause.issues;
  if (!issue) return error;
  // A message that is a whole sentence was written for the field, and needs no label.
  const field = issue.message.endsWith(".") ? "" : issue.path.join(".");
  return new TRPCError({ code: error.code, message: field ? `${field}: ${issue.message}` : issue.message, cause });
}
