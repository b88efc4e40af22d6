import { generateKeyPairSync, type KeyPairKeyObjectResult, randomBytes, verify } from "node:crypto";
import type { PageRoute } from "../provider-server";

const EMAIL = "scripted@scripted-project.iam.gserviceaccount.com";
const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const HOUR_SECONDS = 3_600;

interface Claims {
  iss?: string;
  sub?: string;
  aud?: string;
  scope?: string;
  iat: number;
  exp: number;
}

export interface ServiceAccount {
  /** Its key file, as Google Cloud gives it. */
  json(): string;
  tokenEndpoint: PageRoute;
  /** An access token from the endpoint, or a JWT that the account signed itself. */
  isSignedIn(bearer: string): boolean;
}

let pair: KeyPairKeyObjectResult | undefined;

/** Making a key is slow, so it is made once, and only if a test asks. */
function keys(): KeyPairKeyObjectResult {
  pair ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
  return pair;
}

/** Sources: https://google.aip.dev/auth/4111 and https://google.aip.dev/auth/4112. */
export function serviceAccount(project: string, url: string, now: () => number): ServiceAccount {
  const expiries = new Map<string, number>();

  function verified(jwt: string): Claims | undefined {
    const [header, payload = "", signature] = jwt.split(".");
    if (!signature) return;
    if (
      !verify("RSA-SHA256", Buffer.from(`${header}.${payload}`), keys().publicKey, Buffer.from(signature, "base64url"))
    )
      return;
    const claims: Claims = JSON.parse(Buffer.from(payload, "base64url").toString());
    // The client does not share the clock that a test moves, so its own claims go by the real one.
    const isCurrent = claims.exp > Date.now() / 1000 && claims.exp - claims.iat <= HOUR_SECONDS;
    return claims.iss === EMAIL && isCurrent ? claims : undefined;
  }

  const hasScope = ({ scope = "" }: Claims): boolean => scope.split(" ").includes(SCOPE);
  return {
    json: () =>
      JSON.stringify({
        type: "service_account",
        project_id: project,
        private_key_id: "scripted",
        private_key: keys().privateKey.export({ type: "pkcs8", format: "pem" }),
        client_email: EMAIL,
        token_uri: `${url}/token`,
      }),
    tokenEndpoint: {
      method: "POST",
      path: /^\/token$/,
      isOpen: true,
      answer({ raw }) {
        const form = new URLSearchParams(raw);
        const isJwtGrant = form.get("grant_type") === "urn:ietf:params:oauth:grant-type:jwt-bearer";
        const claims = isJwtGrant && verified(form.get("assertion") ?? "");
        if (!claims || !hasScope(claims) || !claims.aud?.endsWith("/token")) {
          return { status: 400, json: { error: "invalid_grant", error_description: "Invalid JWT Signature." } };
        }
        const token = `ya29.${randomBytes(24).toString("base64url")}`;
        expiries.set(token, now() + HOUR_SECONDS * 1000);
        return { json: { access_token: token, expires_in: HOUR_SECONDS - 1, token_type: "Bearer" } };
      },
    },
    isSignedIn(bearer) {
      if ((expiries.get(bearer) ?? 0) > now()) return true;
      const claims = verified(bearer);
      if (claims?.sub !== EMAIL) return false;
      // A JWT has a scope or an audience, and never both.
      return claims.aud
        ? !claims.scope && /^https:\/\/[\w-]*aiplatform\.[\w.]*googleapis\.com\/$/.test(claims.aud)
        : hasScope(claims);
    },
  };
}
