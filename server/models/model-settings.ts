import { z } from "zod";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import { normalModelId, PROVIDERS } from "@/server/core/models/model-id";
import type { Actor } from "@/server/core/team/actor";
import { changeSetting } from "@/server/platform/settings/change-setting";
import { getSetting } from "@/server/platform/settings/get-setting";

export const modelIdSchema = z.string().max(400).transform(normalModelId);

const usd = z.number().min(0, "A price cannot be negative.").max(1e6);
const limit = z.int().positive("A limit must be at least 1; leave it empty for none.").max(1e6).optional();

const modelSettingsSchema = z.object({
  default: modelIdSchema.nullable(),
  roles: z.record(z.string().regex(/^[a-z][a-z0-9-]{0,63}$/), modelIdSchema),
  /** Takes over an issue after two failed attempts. */
  stronger: modelIdSchema.nullable(),
  /** Second opinions. One that is not promoted is recorded and decides nothing. */
  judges: z
    .array(z.object({ model: modelIdSchema, promoted: z.boolean().default(false) }))
    .max(5, "Use at most 5 second opinions."),
  prices: z.record(
    modelIdSchema,
    z.object({
      inputPerMillion: usd,
      outputPerMillion: usd,
      cacheReadPerMillion: usd.optional(),
      cacheWritePerMillion: usd.optional(),
    }),
  ),
  limits: z.partialRecord(z.enum(PROVIDERS), z.object({ concurrency: limit, requestsPerMinute: limit })),
});
type ModelSettings = z.infer<typeof modelSettingsSchema>;

/** A change to some of the settings. Without `shown`, each part that is given replaces that part. */
export const modelChangeSchema = modelSettingsSchema.partial();
type ModelChange = z.infer<typeof modelChangeSchema>;

const KEY = "models";
const UNSET = { default: null, roles: {}, stronger: null, judges: [], prices: {}, limits: {} };
const storedSchema = modelChangeSchema.default({}).transform((stored): ModelSettings => ({ ...UNSET, ...stored }));

export function readStoredModelSettings(): Promise<ModelSettings> {
  return getSetting(KEY, storedSchema);
}

export function modelFromEnv(): string | null {
  return process.env.MILLWRIGHT_MODEL?.trim() || null;
}

export async function readModelSettings(): Promise<ModelSettings> {
  const stored = await readStoredModelSettings();
  const fallback = modelFromEnv();
  return { ...stored, default: stored.default ?? (fallback && modelIdSchema.parse(fallback)) };
}

export async function saveModelSettings({
  actor,
  ...edit
}: { actor: Actor; change: ModelChange } & Edit<ModelChange>): Promise<void> {
  const twice = edit.change.judges?.find(
    ({ model }, index, all) => all.findIndex((other) => other.model === model) < index,
  );
  if (twice)
    throw new MillwrightError("conflict", `${twice.model} already gives a second opinion. Choose another model.`);
  await changeSetting({
    actor,
    key: KEY,
    schema: storedSchema,
    next: (current) => mergeEdit({ ...edit, what: "the model settings", schema: modelSettingsSchema, current }),
  });
}
