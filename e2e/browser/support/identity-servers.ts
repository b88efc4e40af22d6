import { generateKeyPairSync } from "node:crypto";
import type { RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { serveOnLoopback } from "@/e2e/support/receiver";

export const CLIENT = { id: "millwright", secret: "a-client-secret-for-tests" };

/** A real OIDC server. It shows no form: whoever is in `person` is taken to have signed in. */
export async function startOidcServer(callback: string) {
  const person = { email: "", email_verified: true, name: "Sam Single" };
  let handle: RequestListener;
  const server = await serveOnLoopback(async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return handle(request, response);
    const grant = new provider.Grant({ accountId: person.email, clientId: CLIENT.id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId: person.email },
      consent: { grantId: await grant.save() },
    });
  });
  const provider = new Provider(server.url, {
    clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris: [callback] }],
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["for-tests"] },
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    features: { devInteractions: { enabled: false } },
    ttl: { Grant: 600, Session: 600, Interaction: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...person }) }),
  });
  handle = provider.callback();
  return { ...server, person };
}

/** A stand-in for the four endpoints of GitHub Enterprise Server that signing in uses. */
export function startGitHubStandIn(emails: { email: string; verified: boolean; primary: boolean }[]) {
  const basic = `Basic ${btoa(`${CLIENT.id}:${CLIENT.secret}`)}`;
  return serveOnLoopback(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://127.0.0.1");
    const answer = (allowed: boolean, body: unknown) =>
      response
        .writeHead(allowed ? 200 : 401, { "content-type": "application/json" })
        .end(JSON.stringify(allowed ? body : {}));
    const { authorization } = request.headers;
    if (pathname === "/login/oauth/authorize") {
      const location = `${searchParams.get("redirect_uri")}?code=the-code&state=${searchParams.get("state")}`;
      response.writeHead(302, { location }).end();
    } else if (pathname === "/login/oauth/access_token") {
      const code = new URLSearchParams(await text(request)).get("code");
      answer(authorization === basic && code === "the-code", { access_token: "the-token", token_type: "bearer" });
    } else {
      const user = { id: 7, login: "gita", name: null, email: emails[0]?.email };
      answer(authorization === "Bearer the-token", { "/api/v3/user": user, "/api/v3/user/emails": emails }[pathname]);
    }
  });
}
