import { z } from "zod";
import { editFields, someFieldsOf } from "@/server/core/edit/edit-schemas";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import { editSetting } from "@/server/platform/settings/change-setting";
import { procedure, publicProcedure, router } from "@/server/platform/trpc/trpc";
import { hasOwner } from "./owner-setup";
import { findLink, redeemLink } from "./redeem-link";
import { emailSchema, nameSchema, passwordSchema } from "./schemas";
import {
  DOMAINS,
  domainsSchema,
  identityKindSchema,
  identityProviderSchema,
  readDomains,
  readIdentityProvider,
  saveIdentityProvider,
} from "./sign-in-settings";
import { withoutToken } from "./without-token";

const linkSchema = z.object({ token: z.string().max(200) });
const someDomains = someFieldsOf(domainsSchema);

export const signInRouter = router({
  options: publicProcedure.query(async () => {
    const providers = await Promise.all(
      identityKindSchema.options.map(async (kind) => ({ kind, label: (await readIdentityProvider(kind))?.label })),
    );
    return { hasOwner: await hasOwner(), providers: providers.filter(({ label }) => label) };
  }),
  link: publicProcedure.input(linkSchema).query(async ({ input }) => {
    const { purpose, email, role } = await findLink(input.token);
    return { purpose, email, role };
  }),
  redeem: publicProcedure
    .input(linkSchema.extend({ name: nameSchema.optional(), email: emailSchema.optional(), password: passwordSchema }))
    .mutation(({ input }) => redeemLink(input)),

  settings: procedure("manage-owners").query(async () => ({
    github: await readIdentityProvider("github"),
    oidc: await readIdentityProvider("oidc"),
    allowed: await readDomains(),
    instanceUrl: instanceUrl(),
  })),
  saveProvider: withoutToken("manage-owners")
    .input(
      z.object({
        kind: identityKindSchema,
        provider: identityProviderSchema.nullable(),
        clientSecret: z.string().trim().max(2_000).optional(),
        ...editFields(identityProviderSchema),
      }),
    )
    .mutation(({ ctx: { actor }, input }) => saveIdentityProvider({ actor, ...input })),
  saveDomains: withoutToken("manage-owners")
    .input(someDomains.extend(editFields(someDomains)))
    .mutation(({ ctx: { actor }, input: { shown, overwrite, ...change } }) =>
      editSetting(DOMAINS, { actor, change, shown, overwrite }),
    ),
});
