import { createPrivateKey } from "node:crypto";
import { createAppAuth } from "@octokit/auth-app";
import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import type { ForgeAddress } from "@/server/core/forge/locate-forge";
import { createClient, type ForgeClient, octokit } from "./forge-client";
import { explainFailure, unless } from "./forge-errors";

export type GithubApp = { id: string; privateKey: string };

export interface GithubAuth {
  client: ForgeClient;
  token(): Promise<string>;
  readLogin(): Promise<string>;
}

export function tokenAuth(address: ForgeAddress, token: string): GithubAuth {
  const client = createClient({ address, authorization: async () => `token ${token}` });
  return {
    client,
    token: async () => token,
    // The token of a GitHub Actions job is no user's, and may not ask.
    readLogin: async () =>
      (await unless([403], client.read(z.object({ login: z.string() }), "GET /user")))?.login ?? "github-actions[bot]",
  };
}

function readKey(pem: string): string {
  try {
    return createPrivateKey(pem.trim()).export({ type: "pkcs8", format: "pem" }).toString();
  } catch {
    throw new MillwrightError("invalid", "The GitHub App's private key cannot be read. Give the whole .pem file.");
  }
}

/** Tokens last an hour, are renewed by the library, and reach this one repository. */
export function appAuth(address: ForgeAddress, app: GithubApp): GithubAuth {
  const request = octokit.defaults({ baseUrl: address.apiUrl });
  const auth = createAppAuth({ appId: app.id, privateKey: readKey(app.privateKey), request });
  const asApp = createClient({ address, authorization: async () => `bearer ${(await auth({ type: "app" })).token}` });
  let installationId: number | undefined;

  async function token(): Promise<string> {
    installationId ??= (await unless([404], asApp.read(z.object({ id: z.number() }), "GET ~/installation")))?.id;
    if (!installationId) {
      throw new MillwrightError(
        "forbidden",
        `The GitHub App is not installed on ${address.owner}/${address.repo}. Install it there.`,
      );
    }
    try {
      return (await auth({ type: "installation", installationId, repositoryNames: [address.repo] })).token;
    } catch (error) {
      // An App that is installed again gets a new id.
      installationId = undefined;
      throw explainFailure(new URL(address.apiUrl).host, "a request for the App's token", error);
    }
  }

  return {
    client: createClient({ address, authorization: async () => `token ${await token()}` }),
    token,
    readLogin: async () => `${(await asApp.read(z.object({ slug: z.string() }), "GET /app")).slug}[bot]`,
  };
}
