import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { accessFromEnv, accessProblem, apiRoot } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDERS, type Provider } from "@/server/core/models/providers";
import { baseUrlSchema } from "@/server/core/settings/web-address";
import type { Actor } from "@/server/core/team/actor";
import { recordAct } from "@/server/platform/log/record-act";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import { deleteSecret, getSecret, putSecret } from "@/server/platform/secrets/store";
import { changeSetting } from "@/server/platform/settings/change-setting";
import { getSetting, type Setting } from "@/server/platform/settings/get-setting";
import { modelIdSchema } from "./model-settings";

/** Where a provider's models are called, and with what. */
interface ProviderConnection {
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

function addressSetting(provider: Provider): Setting<string | null> {
  return { key: `provider.${provider}`, schema: z.string().nullable().default(null) };
}

export async function connectionAt(provider: Provider, baseUrl: string | null): Promise<ProviderConnection> {
  const env = accessFromEnv(`${provider}:any`, process.env);
  const stored = baseUrl && (await getSecret(keyName(provider, baseUrl)));
  if (baseUrl && stored) return { baseUrl, apiKey: stored, saved: true, keySource: "settings" };
  // The environment's key, too, goes only to the address that the environment names.
  const apiKey = !baseUrl || apiRoot({ ...env, baseUrl }) === apiRoot(env) ? env.apiKey : undefined;
  return { baseUrl: baseUrl ?? env.baseUrl, apiKey, saved: baseUrl !== null, keySource: apiKey ? "environment" : null };
}

export async function readConnection(provider: Provider): Promise<ProviderConnection> {
  return connectionAt(provider, await getSetting(addressSetting(provider)));
}

/** What a person can see of a connection in Settings. */
const savedConnectionSchema = z.object({
  address: z.string().nullable(),
  key: z.enum(["stored", "new"]).nullable(),
});

export const connectionChangeSchema = z.object({
  provider: z.enum(PROVIDERS),
  /** Null forgets the address and the key, leaving the environment's. */
  baseUrl: baseUrlSchema.nullable(),
  /** Without one, the key that is stored for this same address stays. */
  apiKey: z
    .string()
    .trim()
    .max(4_000)
    .regex(/^[!-~]*$/, "The API key holds a space or another stray character. Paste it again.")
    .optional(),
  /** One of the provider's models. With it, nothing is saved unless that model answers. */
  testWith: modelIdSchema.optional(),
  ...editFields(savedConnectionSchema),
});
type ConnectionChange = z.infer<typeof connectionChangeSchema>;

async function requireAnswer(model: string, { provider, baseUrl, apiKey }: ConnectionChange): Promise<void> {
  if (parseModelId(model).provider !== provider)
    throw new MillwrightError("invalid", `${model} cannot test ${provider}. Name one of that provider's models.`);
  // A job's payload carries no secret, so the worker finds the key under a name of its own.
  const secret = apiKey ? `model-key-test:${newId()}` : undefined;
  try {
    if (secret && apiKey) await putSecret(secret, apiKey);
    const result = await awaitJob("try-model", { model, unsaved: { baseUrl, secret } });
    if (!result.ok) throw new MillwrightError("invalid", `${result.reason}\nNothing was saved.`);
  } finally {
    if (secret) await deleteSecret(secret);
  }
}

export async function saveConnection(actor: Actor, change: ConnectionChange): Promise<void> {
  const { provider, baseUrl, apiKey, testWith, shown, overwrite } = change;
  if (baseUrl && !apiKey && accessProblem({ id: `${provider}:any`, ...(await connectionAt(provider, baseUrl)) })) {
    throw new MillwrightError(
      "invalid",
      `Enter the API key for ${baseUrl}. A key is only sent to the address that it was entered for.`,
    );
  }
  if (testWith) await requireAnswer(testWith, change);
  async function next(before: string | null): Promise<string | null | undefined> {
    const hasKey = (await connectionAt(provider, before)).keySource === "settings";
    mergeEdit({
      what: `the connection to ${provider}`,
      schema: savedConnectionSchema,
      current: { address: before, key: hasKey ? "stored" : null },
      shown,
      change: { address: baseUrl, key: apiKey ? "new" : undefined },
      overwrite,
      restsOn: ["address"],
    });
    if (baseUrl && apiKey) await putSecret(keyName(provider, baseUrl), apiKey);
    if (before === baseUrl) return undefined;
    if (before) await deleteSecret(keyName(provider, before));
    return baseUrl;
  }
  await changeSetting(addressSetting(provider), actor, next);
  if (baseUrl && apiKey) await recordAct({ actor, type: "model-key.saved", data: { provider, baseUrl } });
}
