import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { baseUrlSchema } from "@/server/core/settings/web-address";
import type { Actor } from "@/server/core/team/actor";
import { deleteSecret, getSecret, putSecret } from "@/server/platform/secrets/store";
import { changeSetting } from "@/server/platform/settings/change-setting";
import type { Setting } from "@/server/platform/settings/get-setting";
import { nameSchema } from "./schemas";

export const identityKindSchema = z.enum(["github", "oidc"]);
export type IdentityKind = z.infer<typeof identityKindSchema>;

const identityProviderSchema = z.object({
  /** GitHub's site, or the OIDC issuer. */
  url: baseUrlSchema,
  label: nameSchema,
  clientId: z.string().trim().min(1, "Enter the client ID.").max(500),
});
export type IdentityProvider = z.infer<typeof identityProviderSchema>;

export const domainsSchema = z.object({
  domains: z
    .array(
      z
        .string()
        .trim()
        .toLowerCase()
        .overwrite((domain) => domain.replace(/^@/, ""))
        .regex(z.regexes.domain, "Write each domain like example.com."),
    )
    .max(100)
    .default([]),
  role: z.enum(["viewer", "member", "maintainer"]).default("viewer"),
  allProjects: z.boolean().default(false),
});
export type Domains = z.infer<typeof domainsSchema>;

export const DOMAINS = { key: "sign-in.domains", schema: domainsSchema.prefault({}), what: "the allowed domains" };

export function providerSetting(kind: IdentityKind): Setting<IdentityProvider | null> {
  return { key: `sign-in.${kind}`, schema: identityProviderSchema.nullable().default(null) };
}

/** The name holds the address, so that a secret is never found for another one. */
export function clientSecretName(kind: IdentityKind, { url }: IdentityProvider): string {
  return `client-secret:${kind}:${url}`;
}

export const providerChangeSchema = z.object({
  kind: identityKindSchema,
  /** Null turns it off. */
  provider: identityProviderSchema.nullable(),
  clientSecret: z.string().trim().max(2_000).optional(),
  ...editFields(identityProviderSchema),
});

export function saveIdentityProvider(actor: Actor, options: z.infer<typeof providerChangeSchema>): Promise<void> {
  const { kind, provider: change, clientSecret, ...edit } = options;
  async function next(current: IdentityProvider | null): Promise<IdentityProvider | null> {
    // A secret goes only to the application that it was entered for.
    const restsOn = clientSecret ? (["url", "clientId"] as const) : [];
    const what = "this way to sign in";
    const provider = change && mergeEdit({ ...edit, what, schema: identityProviderSchema, current, change, restsOn });
    if (provider) {
      const name = clientSecretName(kind, provider);
      if (clientSecret) await putSecret(name, clientSecret);
      else if (!(await getSecret(name)))
        throw new MillwrightError("invalid", `Enter the client secret for ${provider.url}.`);
    }
    if (current && current.url !== provider?.url) await deleteSecret(clientSecretName(kind, current));
    return provider;
  }
  return changeSetting(providerSetting(kind), actor, next);
}
