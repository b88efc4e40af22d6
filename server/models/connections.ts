import { z } from "zod";
import type { Actor } from "@/server/core/actor";
import { MillwrightError } from "@/server/core/errors";
import { accessFromEnv, accessProblem, apiRoot, type Provider } from "@/server/core/model-id";
import { recordAct } from "@/server/platform/log/record-act";
import { deleteSecret, getSecret, putSecret } from "@/server/platform/secrets/store";
import { getSetting } from "@/server/platform/settings/get-setting";
import { setSetting } from "@/server/platform/settings/set-setting";

/** Where a provider's models are called, and with what. */
interface Connection {
  baseUrl?: string;
  apiKey?: string;
  /** Whether the address is a setting, rather than the environment's or the vendor's. */
  saved: boolean;
  keySource: "settings" | "environment" | null;
}

/** The name holds the address, so that a key is never found for another one. */
function keyName(provider: Provider, baseUrl: string): string {
  return `model-key:${provider}:${baseUrl}`;
}

function savedAddress(provider: Provider): Promise<string | null> {
  return getSetting(`provider.${provider}`, z.string().nullable().default(null));
}

async function connectionAt(provider: Provider, baseUrl: string | null): Promise<Connection> {
  const env = accessFromEnv(`${provider}:any`, process.env);
  const stored = baseUrl && (await getSecret(keyName(provider, baseUrl)));
  if (baseUrl && stored) return { baseUrl, apiKey: stored, saved: true, keySource: "settings" };
  // The environment's key, too, goes only to the address that the environment names.
  const apiKey = !baseUrl || apiRoot({ ...env, baseUrl }) === apiRoot(env) ? env.apiKey : undefined;
  return { baseUrl: baseUrl ?? env.baseUrl, apiKey, saved: baseUrl !== null, keySource: apiKey ? "environment" : null };
}

export async function readConnection(provider: Provider): Promise<Connection> {
  return connectionAt(provider, await savedAddress(provider));
}

interface ConnectionChange {
  actor: Actor;
  provider: Provider;
  /** Null forgets the address and the key, leaving the environment's. */
  baseUrl: string | null;
  /** Without one, the key that is stored for this same address stays. */
  apiKey?: string;
}

export async function saveConnection({ actor, provider, baseUrl, apiKey }: ConnectionChange): Promise<void> {
  const before = await savedAddress(provider);
  if (baseUrl && !apiKey && accessProblem({ id: `${provider}:any`, ...(await connectionAt(provider, baseUrl)) })) {
    throw new MillwrightError(
      "invalid",
      `Enter the API key for ${baseUrl}. A key is only sent to the address that it was entered for.`,
    );
  }
  if (baseUrl && apiKey) {
    await putSecret(keyName(provider, baseUrl), apiKey);
    await recordAct({ actor, type: "model-key.saved", data: { provider, baseUrl } });
  }
  if (before === baseUrl) return;
  await setSetting({ actor, key: `provider.${provider}`, value: baseUrl });
  if (before) await deleteSecret(keyName(provider, before));
}
