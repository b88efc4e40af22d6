import { z } from "zod";
import { type CloudSettings, SECRET_FIELDS, splitSecrets } from "@/server/core/models/cloud-settings";
import { accessFromEnv, apiRoot, isAtVendor, type ModelEndpoint, parseConnection } from "@/server/core/models/endpoint";
import { connectionsInEnv } from "@/server/core/models/in-environment";
import { PROVIDER_TABLE } from "@/server/core/models/providers";
import { getSecrets } from "@/server/platform/secrets/store";
import { getSetting, type Setting, settingKeys } from "@/server/platform/settings/get-setting";
import { modelFromEnv, modelUses, readStoredModelSettings } from "./model-settings";

const SETTING_PREFIX = "provider.";

/** All that is stored of a connection but its credential. Without an address, it is at the vendor's. */
export const placeSchema = z.object({
  baseUrl: z.string().optional(),
  cloud: z.record(z.string(), z.string()).optional(),
});
export type Place = z.infer<typeof placeSchema>;

/** `apiKey`, or a cloud's secret fields. */
export type Credential = Record<string, string>;

export interface Connection {
  access: Omit<ModelEndpoint, "id">;
  /** Null where it comes from the environment alone. */
  place: Place | null;
  keySource: "settings" | "environment" | null;
}

/** Release 0.1.0 stored the address alone. */
const storedSchema = z
  .union([z.string().transform((baseUrl): Place => ({ baseUrl })), placeSchema])
  .nullable()
  .default(null);

export function placeSetting(connection: string): Setting<Place | null> {
  return { key: `${SETTING_PREFIX}${connection}`, schema: storedSchema };
}

export function addressOf(connection: string, place: Place): string {
  return place.baseUrl ?? apiRoot({ id: `${connection}:any`, ...place });
}

/** The name holds the address, so that a credential is never found for another one. */
export function secretPrefix(connection: string, place: Place): string {
  return `model-key:${connection}:${addressOf(connection, place)}`;
}

/** Each part of a credential is a secret of its own, so that each is redacted wherever it shows. */
export function secretNames(connection: string, prefix: string): [part: string, name: string][] {
  const fields = PROVIDER_TABLE[parseConnection(connection).provider].account ? SECRET_FIELDS : [];
  return [["apiKey", prefix], ...fields.map((field): [string, string] => [field, `${prefix}#${field}`])];
}

export async function readCredential(connection: string, prefix: string): Promise<Credential> {
  const names = secretNames(connection, prefix);
  const stored = await getSecrets(names.map(([, name]) => name));
  return Object.fromEntries(
    names.flatMap(([part, name]) => (stored.has(name) ? [[part, String(stored.get(name))]] : [])),
  );
}

/** What the environment adds to a place that has no credential of its own. */
function withEnvironment(env: ModelEndpoint, place: Place): ModelEndpoint {
  const cloud: CloudSettings | undefined = env.cloud && { ...env.cloud, ...place.cloud };
  const target = { id: env.id, baseUrl: place.baseUrl, cloud };
  const isEnvironmentsAddress = apiRoot(target) === apiRoot({ ...env, cloud });
  // A key belongs to one address. A cloud's account or identity is good at any of its vendor's.
  const isTrusted = isEnvironmentsAddress || isAtVendor(target);
  return {
    ...target,
    apiKey: isEnvironmentsAddress ? env.apiKey : undefined,
    cloud: isTrusted ? cloud : place.cloud,
    mayUseIdentity: isTrusted ? env.mayUseIdentity : undefined,
  };
}

/** How a connection is called at `place` with `credential`. The environment fills in what it may. */
export function connectionWith(connection: string, place: Place | null, credential: Credential = {}): Connection {
  if (place && Object.keys(credential).length > 0) {
    const { apiKey, ...secret } = credential;
    const cloud = place.cloud && { ...place.cloud, ...secret };
    return { access: { baseUrl: place.baseUrl, apiKey, cloud }, place, keySource: "settings" };
  }
  const env = accessFromEnv(`${connection}:any`, process.env);
  const { id: _id, ...access } = place ? withEnvironment(env, place) : env;
  const hasCredential = access.apiKey || Object.keys(splitSecrets(access.cloud).secret).length > 0;
  return { access, place, keySource: hasCredential ? "environment" : null };
}

export async function readConnection(connection: string): Promise<Connection> {
  const place = await getSetting(placeSetting(connection));
  return connectionWith(
    connection,
    place,
    place ? await readCredential(connection, secretPrefix(connection, place)) : {},
  );
}

export async function savedConnections(): Promise<string[]> {
  return (await settingKeys(SETTING_PREFIX)).map((key) => key.slice(SETTING_PREFIX.length)).sort();
}

async function namedConnections(): Promise<string[]> {
  const models = [modelFromEnv(), ...modelUses(await readStoredModelSettings()).map(({ model }) => model)];
  return models.flatMap((model) => {
    try {
      return model ? parseConnection(model.replace(/:.*/s, "")).connection : [];
    } catch {
      // A wrong MILLWRIGHT_MODEL must not close the page on which a person can choose another.
      return [];
    }
  });
}

/** Those that are saved in Settings, those that the environment makes, and those that a model in use names. */
export async function listConnections(): Promise<string[]> {
  const [saved, named] = await Promise.all([savedConnections(), namedConnections()]);
  return [...new Set([...saved, ...connectionsInEnv(process.env), ...named])];
}
