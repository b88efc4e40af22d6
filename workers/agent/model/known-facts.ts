import { LRUCache } from "lru-cache";
import { apiRoot, type ModelEndpoint } from "@/server/core/models/endpoint";
import type { ModelFacts } from "@/server/core/models/model-facts";

const known = new LRUCache<string, ModelFacts>({ max: 500, ttl: 60 * 60_000 });

/** All the calls of this process share the object, so what one of them learns from a refusal, the others know. */
export async function knownFacts(access: ModelEndpoint): Promise<ModelFacts> {
  const key = `${access.id} ${apiRoot(access)}`;
  const facts = known.get(key) ?? {};
  if (!known.has(key)) known.set(key, facts);
  return facts;
}
