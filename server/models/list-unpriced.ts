import { parseModelId } from "@/server/core/models/model-id";
import { readConnection } from "./connections";
import { readModelSettings } from "./model-settings";
import { priceOf } from "./price-of";

/** The models in Settings that a budget in dollars cannot hold back. */
export async function listUnpriced(): Promise<string[]> {
  const settings = await readModelSettings();
  const { roles, stronger, judges } = settings;
  const unpriced: string[] = [];
  for (const id of new Set([
    settings.default,
    ...Object.values(roles),
    stronger,
    ...judges.map(({ model }) => model),
  ])) {
    if (!id) continue;
    const { baseUrl } = await readConnection(parseModelId(id).provider);
    if (priceOf(settings, { id, baseUrl }) === null) unpriced.push(id);
  }
  return unpriced;
}
