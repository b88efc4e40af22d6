import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { PROVIDERS } from "@/server/core/models/model-id";
import { baseUrlSchema } from "@/server/core/settings/web-address";
import { awaitJob } from "@/server/platform/queue/await-job";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { clearPriceAlerts } from "@/server/runs/clear-budget-alerts";
import { readConnection, saveConnection, savedConnectionSchema } from "./connections";
import { listUnpriced } from "./list-unpriced";
import {
  modelChangeSchema,
  modelFromEnv,
  modelIdSchema,
  readStoredModelSettings,
  saveModelSettings,
} from "./model-settings";

const manage = procedure("manage-models");
const keySchema = z
  .string()
  .trim()
  .max(4_000)
  .regex(/^[!-~]*$/, "The API key holds a space or another stray character. Paste it again.");

export const modelsRouter = router({
  settings: manage.query(async () => ({
    ...(await readStoredModelSettings()),
    fromEnv: modelFromEnv(),
    connections: await Promise.all(
      PROVIDERS.map(async (provider) => {
        const { baseUrl, saved, keySource } = await readConnection(provider);
        return { provider, baseUrl, saved, keySource };
      }),
    ),
  })),
  unpriced: procedure("view").query(listUnpriced),
  save: manage
    .input(modelChangeSchema.extend(editFields(modelChangeSchema)))
    .mutation(async ({ ctx: { actor }, input: { shown, overwrite, ...change } }) => {
      await saveModelSettings({ actor, change, shown, overwrite });
      await clearPriceAlerts();
    }),
  connect: manage
    .input(
      z.object({
        provider: z.enum(PROVIDERS),
        baseUrl: baseUrlSchema.nullable(),
        apiKey: keySchema.optional(),
        testWith: modelIdSchema.optional(),
        ...editFields(savedConnectionSchema),
      }),
    )
    .mutation(({ ctx: { actor }, input }) => saveConnection({ actor, ...input })),
  test: manage.input(z.object({ model: modelIdSchema })).mutation(({ input }) => awaitJob("try-model", input)),
});
