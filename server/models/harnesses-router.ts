import { z } from "zod";
import { harnessChoiceSchema } from "@/server/core/harness";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { chooseHarness, harnessRoleSchema, readHarnesses, saveHarness } from "./harness-settings";

const manage = procedure("manage-models");

export const harnessesRouter = router({
  /** Each role's saved harness, if it has one, and the one that it uses. */
  list: manage.query(async () => {
    const saved = await readHarnesses();
    return Promise.all(
      harnessRoleSchema.options.map(async (role) => ({
        role,
        saved: saved[role] ?? null,
        used: await chooseHarness(role),
      })),
    );
  }),
  save: manage
    .input(z.object({ role: harnessRoleSchema, harness: harnessChoiceSchema.nullable() }))
    .mutation(({ ctx: { actor }, input }) => saveHarness({ actor, ...input })),
});
