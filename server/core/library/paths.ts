import { z } from "zod";
import { patternsOf, sharePath } from "@/server/core/claims/overlap";
import { claimProblem } from "@/server/core/run/plan/check-plan";

/** Paths or globs, written as claims are. */
export const pathsSchema = z
  .array(
    z
      .string()
      .trim()
      .max(500)
      .superRefine((path, context) => {
        const problem = claimProblem(path);
        if (problem) context.addIssue(`The path "${path}" ${problem}.`);
      }),
  )
  .max(50, "Give at most 50 paths; a glob covers many.");

/** Whether advice about some paths bears on an issue with these claims. */
export function claimsTouch(claims: readonly string[]): (paths: readonly string[]) => boolean {
  const claimed = patternsOf(claims);
  return (paths) => paths.some((path) => claims.includes(path)) || sharePath(claimed, patternsOf(paths));
}
