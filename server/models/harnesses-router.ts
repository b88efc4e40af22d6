import { editFields } from "@/server/core/edit/edit-schemas";
import { getSetting } from "@/server/platform/settings/get-setting";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { chooseHarness, HARNESSES, harnessRoleSchema, roleHarnessSchema, saveHarness } from "./harness-settings";

const manage = procedure("manage-models");

export const harnessesRouter = router({
  /** Each role's saved harness, if it has one, and the one that it uses. */
  list: manage.query(async () => {
    const saved = await getSetting(HARNESSES);
    return Promise.all(
      harnessRoleSchema.options.map(async (role) => ({
        role,
        saved: saved[role] ?? null,
        used: await chooseHarness(role),
      })),
    );
  }),
  save: manage
    .input(roleHarnessSchema.extend({ role: harnessRoleSchema, ...editFields(roleHarnessSchema) }))
    .mutation(({ ctx: { actor }, input }) => saveHarness({ actor, ...input })),
});
