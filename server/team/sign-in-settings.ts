import { z } from "zod";
import type { Actor } from "@/server/core/actor";
import { MillwrightError } from "@/server/core/errors";
import { baseUrlSchema } from "@/server/core/web-address";
import { deleteSecret, getSecret, putSecret } from "@/server/platform/secrets/store";
import { getSetting } from "@/server/platform/settings/get-setting";
import { setSetting } from "@/server/platform/settings/set-setting";
import { nameSchema } from "./schemas";

export const identityKindSchema = z.enum(["github", "oidc"]);
export type IdentityKind = z.infer<typeof identityKindSchema>;

export const identityProviderSchema = z.object({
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

export function readDomains(): Promise<Domains> {
  return getSetting("sign-in.domains", domainsSchema.prefault({}));
}

export function readIdentityProvider(kind: IdentityKind): Promise<IdentityProvider | null> {
  return getSetting(`sign-in.${kind}`, identityProviderSchema.nullable().default(null));
}

/** The name holds the address, so that a secret is never found for another one. */
export function clientSecretName(kind: IdentityKind, { url }: IdentityProvider): string {
  return `client-secret:${kind}:${url}`;
}

interface ProviderChange {
  actor: Actor;
  kind: IdentityKind;
  /** Null turns it off. */
  provider: IdentityProvider | null;
  clientSecret?: string;
}

export async function saveIdentityProvider({ actor, kind, provider, clientSecret }: ProviderChange): Promise<void> {
  const before = await readIdentityProvider(kind);
  if (provider) {
    const name = clientSecretName(kind, provider);
    if (clientSecret) await putSecret(name, clientSecret);
    else if (!(await getSecret(name)))
      throw new MillwrightError("invalid", `Enter the client secret for ${provider.url}.`);
  }
  await setSetting({ actor, key: `sign-in.${kind}`, value: provider });
  if (before && before.url !== provider?.url) await deleteSecret(clientSecretName(kind, before));
}
