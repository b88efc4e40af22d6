import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDERS } from "@/server/core/models/providers";
import { awaitJob } from "@/server/platform/queue/await-job";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { clearPriceAlerts } from "@/server/runs/clear-budget-alerts";
import { connectionChangeSchema, readConnection, saveConnection } from "./connections";
import {
  modelChangeSchema,
  modelFromEnv,
  modelIdSchema,
  modelUses,
  priceOf,
  readModelSettings,
  readStoredModelSettings,
  saveModelSettings,
} from "./model-settings";

const manage = procedure("manage-models");

/** The models in Settings that a budget in dollars cannot hold back. */
async function listUnpriced(): Promise<string[]> {
  const settings = await readModelSettings();
  const unpriced: string[] = [];
  for (const id of new Set(modelUses(settings).map(({ model }) => model))) {
    const { baseUrl } = await readConnection(parseModelId(id).provider);
    if (priceOf(settings, { id, baseUrl }) === null) unpriced.push(id);
  }
  return unpriced;
}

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
  connect: manage.input(connectionChangeSchema).mutation(({ ctx, input }) => saveConnection(ctx.actor, input)),
  test: manage.input(z.object({ model: modelIdSchema })).mutation(({ input }) => awaitJob("try-model", input)),
});
