import type { LanguageModelV3 } from "@ai-sdk/provider";
import type { Image } from "@/server/core/agents/turn";
import { OUTPUT_LIMIT } from "@/server/core/models/conversations";
import { nearestEffort, THINKING_TOKENS } from "@/server/core/models/effort";
import { providerOf } from "@/server/core/models/endpoint";
import type { ModelFacts } from "@/server/core/models/model-facts";
import { contextWindow } from "@/server/core/models/price";
import { PROVIDER_TABLE, type Provider } from "@/server/core/models/providers";
import type { ModelAccess } from "../agent-host";
import { authorizedFetch } from "./authorized-fetch";
import { knownFacts } from "./known-facts";
import { openClient } from "./open-client";

const UNKNOWN_WINDOW = 128_000;

export interface Model {
  access: ModelAccess;
  /** Whose rules its requests follow. */
  provider: Provider;
  client: LanguageModelV3;
  /** They change when a refusal shows a limit. */
  facts: ModelFacts;
  /** What a refusal only suggests. The cause may lie in this conversation, so no other goes by it. */
  guesses: { window?: number; refusesExtras?: boolean };
  /** Images that were in a request which its server refused. They are not sent again. */
  refusedImages: Set<Image | string>;
}

/** The most tokens that a request and its reply may have together. */
export function windowOf({ access, facts, guesses }: Model): number {
  const window = Math.min(access.contextTokens ?? Infinity, facts.window ?? Infinity, guesses.window ?? Infinity);
  return window < Infinity ? window : (contextWindow(access.id, access.baseUrl) ?? UNKNOWN_WINDOW);
}

/** The facts that shape this conversation's next request. */
export function factsInUse({ facts, guesses }: Model): ModelFacts {
  return { ...facts, ...(guesses.refusesExtras && { thinking: "none", cachesForAnHour: false }) };
}

/** The most tokens that one reply may have. */
export function outputLimit(model: Model): number {
  const { access, provider } = model;
  const facts = factsInUse(model);
  const isLocal = PROVIDER_TABLE[provider].credential === "optional key";
  // Thinking counts as output, so it gets room beside the answer's.
  const most = (isLocal ? 8_192 : OUTPUT_LIMIT) + THINKING_TOKENS[nearestEffort(access.effort, facts) ?? "off"];
  return Math.min(access.outputTokens ?? most, facts.outputLimit ?? Infinity, Math.floor(windowOf(model) / 4));
}

export async function openModel(access: ModelAccess): Promise<Model> {
  const provider = providerOf(access);
  const facts = await knownFacts(access);
  const client = await openClient({ access, facts }, provider, authorizedFetch(access));
  return { access, provider, client, facts, guesses: {}, refusedImages: new Set() };
}
