import type { OAuthConfig } from "next-auth/providers/oauth";
import { z } from "zod";
import { getSecret } from "@/server/platform/secrets/store";
import { getSetting } from "@/server/platform/settings/get-setting";
import type { Vouched } from "./admit-person";
import { clientSecretName, type IdentityKind, providerSetting } from "./sign-in-settings";

type Config = OAuthConfig<Vouched>;
type Protocol = Pick<Config, "issuer" | "wellKnown" | "authorization" | "token" | "userinfo" | "idToken" | "checks">;

const githubUser = z.object({ id: z.number(), login: z.string(), name: z.string().nullish() });
const githubEmails = z.array(z.object({ email: z.string(), verified: z.boolean(), primary: z.boolean() }));

function github(url: string): Protocol {
  const api = url === "https://github.com" ? "https://api.github.com" : `${url}/api/v3`;
  return {
    issuer: `${url}/login/oauth`,
    authorization: { url: `${url}/login/oauth/authorize`, params: { scope: "read:user user:email" } },
    token: `${url}/login/oauth/access_token`,
    checks: ["state"],
    userinfo: {
      // The address on the profile says nothing of whether it was verified.
      async request({ tokens }): Promise<Vouched> {
        const options = {
          headers: { Authorization: `Bearer ${tokens.access_token}` },
          signal: AbortSignal.timeout(10_000),
        };
        const get = async (path: string): Promise<unknown> => (await fetch(api + path, options)).json();
        const [user, emails] = await Promise.all([
          get("/user").then(githubUser.parse),
          get("/user/emails").then(githubEmails.parse),
        ]);
        const verified = emails.filter((email) => email.verified).sort((a, b) => Number(b.primary) - Number(a.primary));
        return {
          issuer: url,
          subject: String(user.id),
          name: user.name ?? user.login,
          emails: verified.map(({ email }) => email),
        };
      },
    },
  };
}

function oidc(url: string): Protocol {
  return {
    wellKnown: `${url}/.well-known/openid-configuration`,
    authorization: { params: { scope: "openid email profile" } },
    idToken: true,
    checks: ["pkce", "state", "nonce"],
    userinfo: {
      // A provider need not put the address in its ID token.
      async request({ client, tokens }): Promise<Vouched> {
        const { sub, name, email, email_verified } = await client.userinfo(
          tokens as Parameters<typeof client.userinfo>[0],
        );
        return { issuer: url, subject: sub, name, emails: email && String(email_verified) === "true" ? [email] : [] };
      },
    },
  };
}

/** next-auth's description of a provider, or null if it is not set up. */
export async function identityProvider(kind: IdentityKind): Promise<Config | null> {
  const provider = await getSetting(providerSetting(kind));
  const clientSecret = provider && (await getSecret(clientSecretName(kind, provider)));
  if (!provider || !clientSecret) return null;
  return {
    ...(kind === "github" ? github : oidc)(provider.url),
    id: kind,
    type: "oauth",
    name: provider.label,
    clientId: provider.clientId,
    clientSecret,
    httpOptions: { timeout: 10_000 },
    profile: ({ subject }) => ({ id: subject }),
  };
}
