import { readFile } from "node:fs/promises";
import type { CloudSettings } from "@/server/core/models/cloud-settings";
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

async function googleLogin({ project, clientEmail, privateKey }: CloudSettings): Promise<Login> {
  const { GoogleAuth, JWT } = await import("google-auth-library");
  // Node's own fetch takes the same way out as the calls to the model.
  const clientOptions = { transporterOptions: { fetchImplementation: fetch } };
  const client = privateKey
    ? new JWT({ ...clientOptions, email: clientEmail, key: privateKey, scopes: GOOGLE_SCOPE })
    : // Without a project, the library would run gcloud to find one.
      await new GoogleAuth({ clientOptions, projectId: project, scopes: GOOGLE_SCOPE }).getClient();
  const { quotaProjectId } = client;
  return async () =>
    bearer((await client.getAccessToken()).token, quotaProjectId ? { "x-goog-user-project": quotaProjectId } : {});
}

async function azureLogin(cloud: CloudSettings): Promise<Login> {
  const { ConfidentialClientApplication, ManagedIdentityApplication } = await import("@azure/msal-node");
  // Kubernetes sets these three for a workload identity.
  const { AZURE_TENANT_ID, AZURE_CLIENT_ID, AZURE_FEDERATED_TOKEN_FILE: tokenFile } = process.env;
  const { tenantId = AZURE_TENANT_ID, clientId = AZURE_CLIENT_ID, clientSecret } = cloud;
  const clientAssertion = tokenFile && (async () => (await readFile(tokenFile, "utf8")).trim());
  const proof = clientSecret ? { clientSecret } : clientAssertion && { clientAssertion };
  if (proof && tenantId && clientId) {
    const authority = `https://login.microsoftonline.com/${tenantId}`;
    const app = new ConfidentialClientApplication({ auth: { ...proof, clientId, authority } });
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
