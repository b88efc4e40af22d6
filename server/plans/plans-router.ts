import { z } from "zod";
import { discardPlan, editPlan, revisePlan, signPlan } from "@/server/core/acts/plan-acts";
import { planDraftSchema } from "@/server/core/contract";
import { router } from "@/server/platform/trpc/trpc";
import { act, words } from "@/server/runs/act-procedure";

export const plansRouter = router({
  sign: act("sign", { version: z.int() }, signPlan),
  edit: act("steer", { version: z.int(), draft: planDraftSchema }, editPlan),
  revise: act("steer", { message: words }, revisePlan),
  discard: act("steer", {}, discardPlan),
});
