import { readFile } from "node:fs/promises";
import type { INetworkModule, NetworkRequestOptions, NetworkResponse } from "@azure/msal-node";
import { type CloudSettings, openServiceAccount } from "@/server/core/models/cloud-settings";
import type { Provider } from "@/server/core/models/providers";

export interface UnsignedRequest {
  url: string;
  method: string;
  headers: Headers;
  body?: RequestInit["body"];
}

export interface CloudCredential {
  /** What must not come back in an error. */
  secrets: string[];
  headersFor(request: UnsignedRequest): Promise<Headers>;
}

/** Gives a credential that is good now. Its library keeps the last one, and renews it before it ends. */
export type Login = () => Promise<CloudCredential>;

const GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const ENTRA = "https://login.microsoftonline.com";
const AZURE_RESOURCE = "https://cognitiveservices.azure.com";

function bearer(token: string | null | undefined, more: Record<string, string> = {}): CloudCredential {
  if (!token) throw new Error("no token was given");
  return { secrets: [token], headersFor: async () => new Headers({ ...more, authorization: `Bearer ${token}` }) };
}

async function awsLogin({ region, accessKeyId, secretAccessKey, sessionToken }: CloudSettings): Promise<Login> {
  const { AwsV4Signer } = await import("aws4fetch");
  const obtain =
    accessKeyId && secretAccessKey
      ? async () => ({ accessKeyId, secretAccessKey, sessionToken })
      : // Its files are read anew, so that `aws sso login` takes effect without a restart.
        (await import("@aws-sdk/credential-provider-node")).defaultProvider({
          ignoreCache: true,
          clientConfig: { region },
        });
  const cache = new Map<string, ArrayBuffer>();
  return async () => {
    const keys = await obtain();
    return {
      secrets: [keys.accessKeyId, keys.secretAccessKey, keys.sessionToken ?? ""],
      headersFor: async (request) =>
        (await new AwsV4Signer({ ...request, ...keys, region, service: "bedrock", cache }).sign()).headers,
    };
  };
}

async function googleLogin(cloud: CloudSettings): Promise<Login> {
  const { GoogleAuth, JWT } = await import("google-auth-library");
  const { project, clientEmail: email, privateKey: key, privateKeyId: keyId } = openServiceAccount(cloud);
  // Node's own fetch takes the same way out as the calls to the model.
  const clientOptions = { transporterOptions: { fetchImplementation: fetch } };
  const client = key
    ? // It signs its own tokens, as Google's client libraries do, and so needs no token service.
      Object.assign(new JWT({ email, key, keyId, scopes: GOOGLE_SCOPE }), { useJWTAccessWithScope: true })
    : // Without a project, the library would run gcloud to find one.
      await new GoogleAuth({ clientOptions, projectId: project, scopes: GOOGLE_SCOPE }).getClient();
  return async () => {
    const headers = await client.getRequestHeaders();
    return bearer(headers.get("authorization")?.replace(/^Bearer /, ""), Object.fromEntries(headers));
  };
}

/** MSAL knows Entra's own host without asking. Its requests go to the host that the environment names. */
function entraAt(authorityHost: string): INetworkModule {
  const sender =
    (method: string) =>
    async <Body>(url: string, options?: NetworkRequestOptions): Promise<NetworkResponse<Body>> => {
      const address = url.replace(ENTRA, () => authorityHost.replace(/\/+$/, ""));
      const response = await fetch(address, { ...options, method, redirect: "error" });
      const body = await response.json().catch(() => ({ error: `status ${response.status}` }));
      return { status: response.status, headers: Object.fromEntries(response.headers), body };
    };
  return { sendGetRequestAsync: sender("GET"), sendPostRequestAsync: sender("POST") };
}

async function azureLogin(cloud: CloudSettings): Promise<Login> {
  const { ConfidentialClientApplication, ManagedIdentityApplication } = await import("@azure/msal-node");
  // Kubernetes sets these three for a workload identity.
  const { AZURE_TENANT_ID, AZURE_CLIENT_ID, AZURE_FEDERATED_TOKEN_FILE: tokenFile } = process.env;
  const { tenantId = AZURE_TENANT_ID, clientId = AZURE_CLIENT_ID, clientSecret, authorityHost = ENTRA } = cloud;
  const clientAssertion = tokenFile && (async () => (await readFile(tokenFile, "utf8")).trim());
  const proof = clientSecret ? { clientSecret } : clientAssertion && { clientAssertion };
  if (proof && tenantId && clientId) {
    const app = new ConfidentialClientApplication({
      auth: { ...proof, clientId, authority: `${ENTRA}/${tenantId}` },
      system: { networkClient: entraAt(authorityHost) },
    });
    const request = { scopes: [`${AZURE_RESOURCE}/.default`] };
    return async () => bearer((await app.acquireTokenByClientCredential(request))?.accessToken);
  }
  const machine = new ManagedIdentityApplication({
    managedIdentityIdParams: { userAssignedClientId: clientId || undefined },
  });
  return async () => bearer((await machine.acquireToken({ resource: AZURE_RESOURCE })).accessToken);
}

/** Each uses the account among the settings, or else the machine's own identity. Few teams need one, so it loads late. */
export const CLOUD_LOGINS: Partial<Record<Provider, (cloud: CloudSettings) => Promise<Login>>> = {
  bedrock: awsLogin,
  vertex: googleLogin,
  azure: azureLogin,
};
