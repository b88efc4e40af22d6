import type { TRPCMutationProcedure } from "@trpc/server";
import { z } from "zod";
import { acceptLinksInRun } from "@/server/attachments/accept-links";
import { MillwrightError } from "@/server/core/errors";
import type { RunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import type { Actor } from "@/server/core/team/actor";
import type { Permission } from "@/server/core/team/permissions";
import { changeRun, type Decide } from "@/server/platform/log/change-run";
import { type Meta, procedure } from "@/server/platform/trpc/trpc";

/** A person's act, decided on the run as it is under its lock, so that of two people at once the second is told. */
export async function actOnRun(runId: string, decide: Decide): Promise<void> {
  await changeRun({
    runId,
    decide(run, transaction) {
      if (run.ended) throw new MillwrightError("conflict", `The run has been ${run.ended.how}.`);
      return decide(run, transaction);
    },
  });
}

/** What a person writes: a reason, an answer, a comment. */
export const words = z
  .string()
  .trim()
  .min(1, "Write a few words first.")
  .max(20_000, "Keep it under 20,000 characters.");

/** A mutation that is one pure decision on one run. */
export function act<Shape extends z.ZodRawShape>(
  permission: Permission,
  shape: Shape,
  decide: (run: Run, data: z.output<z.ZodObject<Shape>> & { by: Actor }) => RunEvent[],
): TRPCMutationProcedure<{
  input: z.input<z.ZodObject<Shape & { runId: z.ZodString }>>;
  output: undefined;
  meta: Meta;
}> {
  const input: z.ZodType<{ runId: string }> = z.object({ ...(shape as object), runId: z.string() });
  return procedure(permission)
    .input(input)
    .mutation(async ({ ctx, input: { runId, ...fields } }) => {
      await acceptLinksInRun(ctx, runId, JSON.stringify(fields));
      await actOnRun(runId, (run) => decide(run, { ...(fields as z.output<z.ZodObject<Shape>>), by: ctx.actor }));
    }) as never;
}
