import { type ModelEndpoint, providerOf } from "@/server/core/models/endpoint";
import { type ListedModel, priceListRates } from "@/server/core/models/listed-model";
import { contextWindow } from "@/server/core/models/price";
import type { Provider } from "@/server/core/models/providers";
import { listAnthropic } from "./lists/anthropic-list";
import { listAzure } from "./lists/azure-list";
import { listBedrock } from "./lists/bedrock-list";
import { listCompatible } from "./lists/compatible-list";
import { listGoogle, listVertex } from "./lists/google-lists";
import { type ListSource, openListSource } from "./lists/list-source";
import { listOllama } from "./lists/ollama-list";

const TIME_LIMIT_MS = 20_000;
/** Most lists have no field for this, and say it in a model's name or title. */
const PREVIEW = /\b(preview|exp|experimental|beta|alpha)\b/i;

const LISTERS: Partial<Record<Provider, (source: ListSource) => Promise<ListedModel[] | null>>> = {
  anthropic: listAnthropic,
  google: listGoogle,
  bedrock: listBedrock,
  vertex: listVertex,
  azure: listAzure,
  // A proxy may pass only `/v1` on.
  ollama: async (source) => (await listOllama(source)) ?? listCompatible(source),
};

function complete(model: ListedModel, provider: Provider): ListedModel {
  const { name, title = "", basedOn, facts } = model;
  const stage = model.stage ?? (PREVIEW.test(`${basedOn ?? name} ${title}`) ? "preview" : undefined);
  if (!basedOn) return { ...model, stage };
  // The price list knows the model behind a deployment, and not the name that a person gave it.
  const behind = `${provider}:${basedOn}`;
  const window = contextWindow(behind) ?? undefined;
  return { ...model, stage, price: priceListRates(behind), facts: { ...facts, window } };
}

/**
 * The connection's models that can chat, newest first. Null where its server has no list, or the account may not see
 * it. It throws for a wrong key, and for a server that does not answer. Only the connection of `access.id` counts.
 */
export async function listModels(access: ModelEndpoint, timeLimitMs = TIME_LIMIT_MS): Promise<ListedModel[] | null> {
  const provider = providerOf(access);
  const models = await (LISTERS[provider] ?? listCompatible)(openListSource(access, timeLimitMs));
  if (!models) return null;
  return [...new Map(models.map((model) => [model.name, complete(model, provider)])).values()].sort((a, b) =>
    (b.releasedOn ?? "").localeCompare(a.releasedOn ?? ""),
  );
}
