import type { NextAuthOptions, User } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import { z } from "zod";
import { isMillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import { LOGIN_SECONDS, loginCookie } from "@/server/platform/auth/login-cookie";
import { spendTry } from "@/server/platform/auth/rate-limit";
import { addressOf } from "@/server/platform/auth/request-rates";
import { logger } from "@/server/platform/logger";
import { admitPerson, type Vouched } from "./admit-person";
import { checkPassword } from "./check-password";
import { identityProvider } from "./identity-providers";
import { endLogin, startLogin } from "./logins";
import { emailSchema } from "./schemas";
import { identityKindSchema } from "./sign-in-settings";

const TRIES_PER_ADDRESS = 200;
const credentialsSchema = z.object({ email: emailSchema, password: z.string().max(256) });

/** next-auth shows the browser the message of whatever is thrown at it. */
function fitToShow(error: unknown): never {
  if (isMillwrightError(error)) throw error;
  logger.error({ err: error }, "Signing in failed");
  throw new Error("Signing in failed on the server. Try again; its log has the cause.");
}

async function signInByPassword(credentials: unknown, headers: Headers): Promise<User | null> {
  await spendTry({ key: `address:${addressOf(headers)}`, limit: TRIES_PER_ADDRESS });
  const { data } = credentialsSchema.safeParse(credentials);
  const user = data && (await checkPassword(data));
  return user ? { id: user.id, name: user.name } : null;
}

/** Made for each request, as providers are settings. */
export async function authOptions(headers: Headers): Promise<NextAuthOptions> {
  const { name, secret } = loginCookie();
  const secure = instanceUrl().startsWith("https:");
  const providers = await Promise.all(identityKindSchema.options.map(identityProvider));
  return {
    secret,
    session: { strategy: "jwt", maxAge: LOGIN_SECONDS },
    cookies: { sessionToken: { name, options: { httpOnly: true, sameSite: "lax", path: "/", secure } } },
    pages: { signIn: "/login", error: "/login" },
    logger: {
      error: (code, cause) =>
        logger.warn({ code, reason: (cause instanceof Error ? cause : cause.error)?.message }, "Signing in failed"),
      warn: () => {},
    },
    providers: [
      Credentials({
        id: "password",
        credentials: {},
        authorize: (credentials) => signInByPassword(credentials, headers).catch(fitToShow),
      }),
      ...providers.filter((provider) => provider !== null),
    ],
    callbacks: {
      async signIn({ user, account, profile }) {
        if (account?.type === "credentials") return true;
        const admitted = await admitPerson(profile as Vouched).catch(fitToShow);
        if (typeof admitted === "string") return `/login?error=${admitted}`;
        // With no adapter, this same object is what reaches the next callback.
        user.id = admitted.id;
        user.name = admitted.name;
        return true;
      },
      async jwt({ token, user, account }) {
        if (!account) return token;
        const actor = { id: user.id, name: user.name as string };
        return { actor, loginId: await startLogin(actor, account.provider, headers) };
      },
    },
    events: { signOut: ({ token }) => endLogin(token.actor as Actor, token.loginId as string) },
  };
}
