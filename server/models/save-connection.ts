import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { isSame } from "@/server/core/edit/plain-values";
import { MillwrightError } from "@/server/core/errors";
import { openServiceAccount, splitSecrets } from "@/server/core/models/cloud-settings";
import { accessProblem, parseConnection } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDER_TABLE, PROVIDERS, settingsFields } from "@/server/core/models/providers";
import { baseUrlSchema } from "@/server/core/settings/web-address";
import type { Actor } from "@/server/core/team/actor";
import { recordAct } from "@/server/platform/log/record-act";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import type { JobResult } from "@/server/platform/queue/jobs";
import { deleteSecret, putSecret } from "@/server/platform/secrets/store";
import { changeSetting } from "@/server/platform/settings/change-setting";
import { getSetting } from "@/server/platform/settings/get-setting";
import {
  addressOf,
  type Credential,
  connectionWith,
  type Place,
  placeSetting,
  readCredential,
  savedConnections,
  secretNames,
  secretPrefix,
} from "./connections";
import type { UnsavedConnection } from "./model-access";
import { modelIdSchema } from "./model-settings";
import { withKnownPrices } from "./with-known-prices";

const MAX_CONNECTIONS = 100;

/** A connection as a person enters it. */
export const connectionFormSchema = z.object({
  provider: z.enum(PROVIDERS),
  /** It tells a second connection to the provider from the first. */
  label: z.string().trim().max(100).optional(),
  /** Left out, it is the vendor's. Null forgets the connection and its credential, leaving the environment's. */
  baseUrl: baseUrlSchema.nullish(),
  /** Without this or a secret in `cloud`, the credential that is stored for this same address stays. */
  apiKey: z
    .string()
    .trim()
    .max(8_000)
    .regex(/^[!-~]*$/, "The API key holds a space or another stray character. Paste it again.")
    .optional(),
  /** By the names of the provider's cloud fields. */
  cloud: z.record(z.string().max(40), z.string().trim().max(16_000)).optional(),
  /** Drops the stored credential, leaving the environment's or the worker's own identity. */
  forgetKey: z.boolean().optional(),
});
type ConnectionForm = z.infer<typeof connectionFormSchema>;

/** What a person can see of a connection in Settings. */
const shownSchema = z.object({
  address: z.string().nullable(),
  key: z.enum(["stored", "new"]).nullable(),
  cloud: z.record(z.string(), z.string()).optional(),
});
type Shown = z.infer<typeof shownSchema>;

export const connectionChangeSchema = connectionFormSchema.extend({
  /** One of the connection's models. With it, nothing is saved unless that model can call a tool. */
  testWith: modelIdSchema.optional(),
  ...editFields(shownSchema),
});

interface Entered {
  connection: string;
  place: Place | null;
  /** Null keeps the stored one. */
  credential: Credential | null;
}

export function shownOf(connection: string, place: Place | null, hasKey: boolean): Shown {
  return { address: place && addressOf(connection, place), key: hasKey ? "stored" : null, cloud: place?.cloud };
}

function enteredCloud({ provider, cloud = {} }: ConnectionForm): Record<string, string> {
  const { title } = PROVIDER_TABLE[provider];
  const unknown = Object.keys(cloud).find((given) => !settingsFields(provider).some(({ name }) => name === given));
  if (unknown) throw new MillwrightError("invalid", `${title} has no setting called ${unknown}.`);
  return openServiceAccount(Object.fromEntries(Object.entries(cloud).filter(([, value]) => value)));
}

/** Refuses what could not be called, before anything is stored or sent. */
async function readForm(form: ConnectionForm): Promise<Entered> {
  const { provider, label, baseUrl, apiKey, forgetKey } = form;
  const { connection } = parseConnection(label ? `${provider}/${label}` : provider);
  if (baseUrl === null) return { connection, place: null, credential: {} };
  const { address, cloudFields, credential: takes } = PROVIDER_TABLE[provider];
  const { plain, secret } = splitSecrets(enteredCloud(form));
  const given = apiKey ? { apiKey } : secret;
  const credential = forgetKey || Object.keys(given).length > 0 ? given : null;
  // A service account that is kept keeps its names too.
  const { clientEmail, privateKeyId } = (!credential && (await getSetting(placeSetting(connection)))?.cloud) || {};
  const cloud = cloudFields && { ...plain, ...(clientEmail && { clientEmail }), ...(privateKeyId && { privateKeyId }) };
  const place: Place = { baseUrl: baseUrl ?? address, cloud };
  const inForce = credential ?? (await readCredential(connection, secretPrefix(connection, place)));
  const { access } = connectionWith(connection, place, inForce);
  const problem =
    takes === "key" && !access.apiKey
      ? `Enter the API key for ${place.baseUrl}. A key is only sent to the address that it was entered for.`
      : accessProblem({ id: `${connection}:any`, ...access })?.replace(`${connection}:any`, connection);
  if (problem) throw new MillwrightError("invalid", problem);
  return { connection, place, credential };
}

async function writeCredential(connection: string, prefix: string, credential: Credential): Promise<void> {
  for (const [part, name] of secretNames(connection, prefix)) {
    await (credential[part] ? putSecret(name, credential[part]) : deleteSecret(name));
  }
}

/** A job's payload carries no secret, so the worker finds a new credential under a name of its own. */
async function whileUnsaved<Result>(
  { connection, place, credential }: Entered,
  use: (unsaved: UnsavedConnection) => Promise<Result>,
): Promise<Result> {
  if (!credential) return use({ place, secret: place ? secretPrefix(connection, place) : undefined });
  const secret = `model-key-test:${newId()}`;
  try {
    await writeCredential(connection, secret, credential);
    return await use({ place, secret });
  } finally {
    await writeCredential(connection, secret, {});
  }
}

/** The models of a connection that a person has entered, which stays unsaved. */
export async function listUnsaved(form: ConnectionForm): Promise<JobResult<"list-models">> {
  const entered = await readForm(form);
  const { connection, place } = entered;
  const listing = await whileUnsaved(entered, (unsaved) => awaitJob("list-models", { connection, unsaved }));
  return withKnownPrices({ connection, baseUrl: place?.baseUrl }, listing);
}

async function requireToolCall(model: string, entered: Entered): Promise<void> {
  if (parseModelId(model).connection !== entered.connection) {
    throw new MillwrightError("invalid", `${model} cannot test ${entered.connection}. Name one of its own models.`);
  }
  const result = await whileUnsaved(entered, (unsaved) => awaitJob("try-model", { model, unsaved }));
  if (!result.ok) throw new MillwrightError("invalid", `${result.reason}\nNothing was saved.`);
}

export async function saveConnection(actor: Actor, change: z.infer<typeof connectionChangeSchema>): Promise<void> {
  const { testWith, shown, overwrite } = change;
  const entered = await readForm(change);
  const { connection, place, credential } = entered;
  if (place && (await savedConnections()).filter((other) => other !== connection).length >= MAX_CONNECTIONS) {
    throw new MillwrightError("too-many", `There can be ${MAX_CONNECTIONS} connections. Disconnect one first.`);
  }
  if (testWith) await requireToolCall(testWith, entered);
  const isNewKey = Object.keys(credential ?? {}).length > 0;
  const prefix = place && secretPrefix(connection, place);
  async function next(before: Place | null): Promise<Place | null | undefined> {
    const oldPrefix = before && secretPrefix(connection, before);
    const hasKey = oldPrefix !== null && Object.keys(await readCredential(connection, oldPrefix)).length > 0;
    mergeEdit({
      what: `the connection to ${connection}`,
      schema: shownSchema,
      current: shownOf(connection, before, hasKey),
      shown,
      change: { ...shownOf(connection, place, false), key: isNewKey ? "new" : undefined },
      overwrite,
      restsOn: ["address", "cloud"],
    });
    if (prefix && credential) await writeCredential(connection, prefix, credential);
    if (oldPrefix && oldPrefix !== prefix) await writeCredential(connection, oldPrefix, {});
    return isSame(before, place) ? undefined : place;
  }
  await changeSetting(placeSetting(connection), actor, next);
  if (place && isNewKey) {
    const data = { provider: connection, baseUrl: addressOf(connection, place) };
    await recordAct({ actor, type: "model-key.saved", data });
  }
}
