import { parseModelId } from "@/server/core/models/model-id";
import { readConnection } from "./connections";
import { modelUses, readModelSettings } from "./model-settings";
import { priceOf } from "./price-of";

/** The models in Settings that a budget in dollars cannot hold back. */
export async function listUnpriced(): Promise<string[]> {
  const settings = await readModelSettings();
  const unpriced: string[] = [];
  for (const id of new Set(modelUses(settings).map(({ model }) => model))) {
    const { baseUrl } = await readConnection(parseModelId(id).provider);
    if (priceOf(settings, { id, baseUrl }) === null) unpriced.push(id);
  }
  return unpriced;
}
