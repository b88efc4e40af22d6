import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { EFFORTS } from "@/server/core/models/effort";
import { type ModelEndpoint, parseConnection } from "@/server/core/models/endpoint";
import { normalModelId } from "@/server/core/models/model-id";
import { costUsd, priceSchema } from "@/server/core/models/price";
import { NO_USAGE, type TokenUsage } from "@/server/core/models/usage";
import { editSetting, type SettingEdit } from "@/server/platform/settings/change-setting";
import { getSetting } from "@/server/platform/settings/get-setting";

export const modelIdSchema = z.string().max(400).transform(normalModelId);
export const connectionSchema = z
  .string()
  .max(100)
  .transform((text) => parseConnection(text).connection);

const roleName = z.string().regex(/^[a-z][a-z0-9-]{0,63}$/);
const limit = z.int().positive("A limit must be at least 1; leave it empty for none.").max(1e6).optional();

const modelSettingsSchema = z.object({
  default: modelIdSchema.nullable(),
  roles: z.record(roleName, modelIdSchema),
  /** Takes over an issue after two failed attempts. */
  stronger: modelIdSchema.nullable(),
  /** Second opinions. One that is not promoted is recorded and decides nothing. */
  judges: z
    .array(z.object({ model: modelIdSchema, promoted: z.boolean().default(false) }))
    .max(5, "Use at most 5 second opinions."),
  /** How hard each role thinks, where that is not its default. */
  efforts: z.record(roleName, z.enum(EFFORTS)),
  prices: z.record(modelIdSchema, priceSchema),
  /** By connection. */
  limits: z.record(connectionSchema, z.object({ concurrency: limit, requestsPerMinute: limit })),
});
type ModelSettings = z.infer<typeof modelSettingsSchema>;

/** A change to some of the settings. Without `shown`, each part that is given replaces that part. */
export const modelChangeSchema = modelSettingsSchema.partial();
export type ModelChange = z.infer<typeof modelChangeSchema>;

const UNSET = { default: null, roles: {}, stronger: null, judges: [], efforts: {}, prices: {}, limits: {} };
const storedSchema = modelChangeSchema.default({}).transform((stored): ModelSettings => ({ ...UNSET, ...stored }));
const MODELS = { key: "models", schema: storedSchema, what: "the model settings" };

export function readStoredModelSettings(): Promise<ModelSettings> {
  return getSetting(MODELS);
}

export function modelFromEnv(): string | null {
  return process.env.MILLWRIGHT_MODEL?.trim() || null;
}

export async function readModelSettings(): Promise<ModelSettings> {
  const stored = await readStoredModelSettings();
  const fallback = modelFromEnv();
  // A connection alone names no model: a worker picks one of its models.
  return { ...stored, default: stored.default ?? (fallback?.includes(":") ? modelIdSchema.parse(fallback) : null) };
}

/** Each model that the settings name, with what it is used for. */
export function modelUses({ roles, stronger, judges, ...settings }: ModelSettings): { use: string; model: string }[] {
  const uses = Object.entries({ default: settings.default, ...roles, stronger });
  return [
    ...uses.flatMap(([use, model]) => (model ? { use, model } : [])),
    ...judges.map(({ model }) => ({ use: "second opinion", model })),
  ];
}

/** What a use of a model costs, at an admin's own price or else the listed one. Null where there is neither. */
export function priceOf(
  { prices }: ModelSettings,
  { id, baseUrl }: ModelEndpoint,
  usage: Partial<TokenUsage> = {},
): number | null {
  return costUsd({ model: id, baseUrl, override: prices[id], usage: { ...NO_USAGE, ...usage } });
}

export async function saveModelSettings(edit: SettingEdit<ModelSettings>): Promise<void> {
  const twice = edit.change.judges?.find(
    ({ model }, index, all) => all.findIndex((other) => other.model === model) < index,
  );
  if (twice)
    throw new MillwrightError("conflict", `${twice.model} already gives a second opinion. Choose another model.`);
  await editSetting(MODELS, edit);
}
