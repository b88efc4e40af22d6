import { randomBytes } from "node:crypto";
import type { PageRoute, Site } from "../provider-server";
import { badRequest, type DetailedError, wordsOf } from "./openai-style";

const TENANT_ID = "11111111-2222-4333-8444-555555555555";
const CLIENT_ID = "66666666-7777-4888-8999-000000000000";
const LIFETIME_SECONDS = 3_599;
/** A token for any other resource is issued too, but Azure OpenAI does not take it. */
const AZURE_OPENAI_SCOPES = ["https://cognitiveservices.azure.com/.default", "https://ai.azure.com/.default"];

export interface Entra {
  /** By the names of Azure's cloud fields. */
  identity: Record<string, string>;
  tokenPage: PageRoute;
  accepts(token: string | undefined): boolean;
}

function oauthError(code: string, description: string, status = 400): DetailedError {
  return badRequest(description, { status, code, type: "oauth" });
}

export function oauthErrorBody(error: DetailedError): unknown {
  return { error: error.code, error_description: wordsOf(error) };
}

/** Microsoft Entra's endpoint for the client credentials grant (RFC 6749, section 4.4), with one application. Its error codes are assumptions. */
export function openEntra({ url, apiKey, now }: Site): Entra {
  const clientSecret = `secret-${apiKey.slice(-16)}`;
  const expiries = new Map<string | undefined, number>();
  return {
    identity: { tenantId: TENANT_ID, clientId: CLIENT_ID, clientSecret, authorityHost: url },
    accepts: (token) => (expiries.get(token) ?? 0) > now(),
    tokenPage: {
      method: "POST",
      path: /^\/(?<tenant>[^/]+)\/oauth2\/v2\.0\/token$/,
      isOpen: true,
      answer({ params: { tenant }, raw }) {
        const { grant_type, client_id, client_secret, scope = "" } = Object.fromEntries(new URLSearchParams(raw));
        if (tenant !== TENANT_ID) return oauthError("invalid_request", `AADSTS90002: Tenant '${tenant}' not found.`);
        if (grant_type !== "client_credentials") {
          return oauthError("unsupported_grant_type", "AADSTS70003: The app requested an unsupported grant type.");
        }
        if (client_id !== CLIENT_ID) {
          const description = `AADSTS700016: Application with identifier '${client_id}' was not found in the directory.`;
          return oauthError("unauthorized_client", description);
        }
        if (client_secret !== clientSecret) {
          return oauthError("invalid_client", "AADSTS7000215: Invalid client secret provided.", 401);
        }
        if (!scope.endsWith("/.default")) {
          return oauthError("invalid_scope", `AADSTS1002012: The provided value for scope ${scope} is not valid.`);
        }
        const token = `entra-${randomBytes(16).toString("hex")}`;
        if (AZURE_OPENAI_SCOPES.includes(scope)) expiries.set(token, now() + LIFETIME_SECONDS * 1000);
        const lifetime = { expires_in: LIFETIME_SECONDS, ext_expires_in: LIFETIME_SECONDS };
        return { json: { token_type: "Bearer", ...lifetime, access_token: token } };
      },
    },
  };
}
