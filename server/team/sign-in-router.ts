import { editFields, someFieldsOf } from "@/server/core/edit/edit-schemas";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import { editSetting } from "@/server/platform/settings/change-setting";
import { getSetting } from "@/server/platform/settings/get-setting";
import { procedure, publicProcedure, router } from "@/server/platform/trpc/trpc";
import { hasOwner } from "./access-links";
import { findLink, redeemLink, redemptionSchema } from "./redeem-link";
import {
  DOMAINS,
  domainsSchema,
  identityKindSchema,
  providerChangeSchema,
  providerSetting,
  saveIdentityProvider,
} from "./sign-in-settings";
import { withoutToken } from "./without-token";

const someDomains = someFieldsOf(domainsSchema);

export const signInRouter = router({
  options: publicProcedure.query(async () => {
    const providers = await Promise.all(
      identityKindSchema.options.map(async (kind) => ({
        kind,
        label: (await getSetting(providerSetting(kind)))?.label,
      })),
    );
    return { hasOwner: await hasOwner(), providers: providers.filter(({ label }) => label) };
  }),
  link: publicProcedure.input(redemptionSchema.pick({ token: true })).query(async ({ input }) => {
    const { purpose, email, role } = await findLink(input.token);
    return { purpose, email, role };
  }),
  redeem: publicProcedure.input(redemptionSchema).mutation(({ input }) => redeemLink(input)),

  settings: procedure("manage-owners").query(async () => ({
    github: await getSetting(providerSetting("github")),
    oidc: await getSetting(providerSetting("oidc")),
    allowed: await getSetting(DOMAINS),
    instanceUrl: instanceUrl(),
  })),
  saveProvider: withoutToken("manage-owners")
    .input(providerChangeSchema)
    .mutation(({ ctx, input }) => saveIdentityProvider(ctx.actor, input)),
  saveDomains: withoutToken("manage-owners")
    .input(someDomains.extend(editFields(someDomains)))
    .mutation(({ ctx: { actor }, input: { shown, overwrite, ...change } }) =>
      editSetting(DOMAINS, { actor, change, shown, overwrite }),
    ),
});
