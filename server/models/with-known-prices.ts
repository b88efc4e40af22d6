import { type ListedModel, priceListRates } from "@/server/core/models/listed-model";
import { contextWindow } from "@/server/core/models/price";
import type { JobResult } from "@/server/platform/queue/jobs";
import { readStoredModelSettings } from "./model-settings";

/** Fills the gaps in a provider's list from the price list. An admin's own price comes first, as it does in the meter. */
export async function withKnownPrices(
  { connection, baseUrl }: { connection: string; baseUrl?: string },
  { models, proposal }: JobResult<"list-models">,
): Promise<JobResult<"list-models">> {
  const { prices } = await readStoredModelSettings();
  const complete = (model: ListedModel): ListedModel => {
    const id = `${connection}:${model.name}`;
    const window = model.facts.window ?? contextWindow(id, baseUrl) ?? undefined;
    return {
      ...model,
      price: prices[id] ?? model.price ?? priceListRates(id, baseUrl),
      facts: { ...model.facts, window },
    };
  };
  return { models: models?.map(complete) ?? null, proposal };
}
