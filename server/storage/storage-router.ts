import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { RETENTION, retentionSchema } from "@/server/core/storage/retention";
import { editSetting } from "@/server/platform/settings/change-setting";
import { getSetting } from "@/server/platform/settings/get-setting";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { applyRetention } from "./apply-retention";
import { purgeSecret } from "./purge-secret";

const manage = procedure("manage-instance");

export const storageRouter = router({
  retention: manage.query(() => getSetting(RETENTION)),
  saveRetention: manage
    .input(retentionSchema.partial().extend(editFields(retentionSchema.partial())))
    .mutation(({ ctx: { actor }, input: { shown, overwrite, ...change } }) =>
      editSetting(RETENTION, { actor, change, shown, overwrite }),
    ),
  applyRetention: manage.mutation(({ ctx: { actor } }) => applyRetention({ actor })),
  purge: procedure("purge")
    .input(z.object({ secret: z.string() }))
    .mutation(({ ctx, input }) => purgeSecret(ctx.actor, input.secret)),
});
