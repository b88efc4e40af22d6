import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { discardPlan, planProgressSchema, revisePlan, signPlan } from "@/server/core/run/plan/acts";
import { commitSettings } from "@/server/core/run/plan/commit-settings";
import { planDraftSchema } from "@/server/core/run/plan/contract";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { act, words } from "@/server/runs/act-on-run";
import { savePlanEdit } from "./save-plan-edit";

export const plansRouter = router({
  sign: act("sign", { version: z.int() }, signPlan),
  edit: procedure("steer")
    .input(z.object({ runId: z.string(), version: z.int(), draft: planDraftSchema, ...editFields(planDraftSchema) }))
    .mutation(({ ctx, input }) => savePlanEdit({ ...input, by: ctx.actor })),
  commitSettings: act("sign", {}, commitSettings),
  revise: act("steer", { message: words }, revisePlan),
  discard: act("steer", editFields(planProgressSchema), discardPlan),
});
