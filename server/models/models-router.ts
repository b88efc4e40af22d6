import { z } from "zod";
import { editFields } from "@/server/core/edit/edit-schemas";
import { throwIfUnavailable } from "@/server/core/errors";
import { parseModelId } from "@/server/core/models/model-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { clearPriceAlerts } from "@/server/runs/clear-budget-alerts";
import { checkNewNames } from "./check-new-names";
import { readConnection } from "./connections";
import { describeConnections } from "./describe-connections";
import {
  connectionSchema,
  modelChangeSchema,
  modelFromEnv,
  modelIdSchema,
  modelUses,
  priceOf,
  readModelSettings,
  readStoredModelSettings,
  saveModelSettings,
} from "./model-settings";
import { pickedModel } from "./picked-model";
import { connectionChangeSchema, connectionFormSchema, listUnsaved, saveConnection } from "./save-connection";
import { withKnownPrices } from "./with-known-prices";

const manage = procedure("manage-models");

/** The models in use that a budget in dollars cannot hold back. */
async function listUnpriced(): Promise<string[]> {
  const settings = await readModelSettings();
  const unpriced: string[] = [];
  const uses = modelUses({ ...settings, default: settings.default ?? (await pickedModel()) });
  for (const id of new Set(uses.map(({ model }) => model))) {
    const { baseUrl } = (await readConnection(parseModelId(id).connection)).access;
    if (priceOf(settings, { id, baseUrl }) === null) unpriced.push(id);
  }
  return unpriced;
}

export const modelsRouter = router({
  settings: manage.query(async () => ({
    ...(await readStoredModelSettings()),
    fromEnv: modelFromEnv(),
    // A wrong MILLWRIGHT_MODEL must not close the page on which a person can choose another.
    picked: await pickedModel().catch(throwIfUnavailable),
    connections: await describeConnections(),
  })),
  unpriced: procedure("view").query(listUnpriced),
  save: manage
    .input(modelChangeSchema.extend(editFields(modelChangeSchema)))
    .mutation(async ({ ctx: { actor }, input: { shown, overwrite, ...change } }) => {
      const warnings = await checkNewNames(change);
      await saveModelSettings({ actor, change, shown, overwrite });
      await clearPriceAlerts();
      return { warnings };
    }),
  connect: manage.input(connectionChangeSchema).mutation(({ ctx, input }) => saveConnection(ctx.actor, input)),
  /** A connection's own models, and a proposal of one for each role. */
  list: manage.input(z.object({ connection: connectionSchema })).query(async ({ input: { connection } }) => {
    const { baseUrl } = (await readConnection(connection)).access;
    return withKnownPrices({ connection, baseUrl }, await awaitJob("list-models", { connection }));
  }),
  /** The same for a connection that is being entered. */
  listUnsaved: manage.input(connectionFormSchema).mutation(({ input }) => listUnsaved(input)),
  test: manage.input(z.object({ model: modelIdSchema })).mutation(({ input }) => awaitJob("try-model", input)),
});
