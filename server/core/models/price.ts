import { calcPrice, type PriceCalculationResult, type Usage } from "@pydantic/genai-prices";
import { z } from "zod";
import { providerOf } from "./endpoint";
import { parseModelId } from "./model-id";
import { PROVIDER_TABLE, type Provider } from "./providers";
import type { TokenUsage } from "./usage";

const usd = z.number().min(0, "A price cannot be negative.").max(1e6);

/** Dollars per million tokens. Cache reads and writes cost as input unless they are given. */
export const priceSchema = z.object({
  inputPerMillion: usd,
  outputPerMillion: usd,
  cacheReadPerMillion: usd.optional(),
  cacheWritePerMillion: usd.optional(),
});
type Price = z.infer<typeof priceSchema>;

/** What some use of one model costs. Null where its price is unknown. */
export type Pricing = (usage: TokenUsage) => number | null;

/** Where writing to the cache costs extra, a write for an hour costs this many times as much as plain input. */
const HOUR_WRITE_FACTOR = 2;

/** These serve models that can be asked to keep their cache for an hour. */
const KEEP_AN_HOUR: Provider[] = ["anthropic", "bedrock", "vertex", "openrouter"];

/** What a provider lets a name have that the list may lack: a region, a path, a choice of route. */
const DECORATIONS: Partial<Record<Provider, RegExp>> = {
  bedrock: /^(arn:.*\/)?([a-z]{2,6}(-gov)?\.(?=[a-z\d-]+\.[a-z]))?/,
  google: /^.*\//,
  vertex: /^.*\//,
  openrouter: /:(nitro|floor|exacto)$/,
};

/** Behind a compatible server the same name may be a vendor's, a reseller's or a free local copy. */
function lookUp(model: string, usage: Usage, baseUrl?: string): PriceCalculationResult {
  const { name } = parseModelId(model);
  const provider = providerOf({ id: model, baseUrl });
  const providerId = PROVIDER_TABLE[provider].priceList;
  if (!providerId)
    return provider === "openai-compatible" && baseUrl ? calcPrice(usage, name, { providerApiUrl: baseUrl }) : null;
  const bare = name.replace(DECORATIONS[provider] ?? "", "");
  return calcPrice(usage, name, { providerId }) ?? (bare === name ? null : calcPrice(usage, bare, { providerId }));
}

function ownCost(price: Price, usage: TokenUsage, hourWrites: number): number {
  const { inputPerMillion: input, outputPerMillion: output } = price;
  const { cacheReadPerMillion: read = input, cacheWritePerMillion: write = input } = price;
  const hourWrite = write > input ? Math.max(write, input * HOUR_WRITE_FACTOR) : write;
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = usage;
  const uncached = inputTokens - cacheReadTokens - cacheWriteTokens;
  const writes = (cacheWriteTokens - hourWrites) * write + hourWrites * hourWrite;
  return (uncached * input + cacheReadTokens * read + writes + outputTokens * output) / 1e6;
}

function listedCost(model: string, usage: TokenUsage, hourWrites: number, baseUrl?: string): number | null {
  const counts = {
    input_tokens: usage.inputTokens,
    cache_read_tokens: usage.cacheReadTokens,
    cache_write_tokens: usage.cacheWriteTokens,
    output_tokens: usage.outputTokens,
  };
  const listed = lookUp(model, { ...counts, cache_write_1h_tokens: hourWrites }, baseUrl);
  if (!listed || hourWrites === 0 || listed.model_price.cache_write_1h_mtok) return listed?.total_price ?? null;
  // The list lacks the hour's price for many resold models, and has charged those writes as brief ones.
  const asInput = lookUp(model, { ...counts, cache_write_tokens: usage.cacheWriteTokens - hourWrites }, baseUrl);
  const plain = lookUp(model, { input_tokens: usage.inputTokens }, baseUrl);
  if (!asInput || !plain || listed.total_price - asInput.total_price < 1e-12) return listed.total_price;
  return asInput.total_price + ((HOUR_WRITE_FACTOR - 1) * plain.input_price * hourWrites) / usage.inputTokens;
}

/** Null when the price is unknown. An `openai-compatible` model is priced by its server's `baseUrl`. */
export function costUsd(options: {
  model: string;
  usage: TokenUsage;
  override?: Price;
  baseUrl?: string;
}): number | null {
  const { model, override, baseUrl } = options;
  const { inputTokens, cacheReadTokens, cacheWriteTokens, hourCacheWriteTokens = 0 } = options.usage;
  // A server's counts need not add up.
  const usage = { ...options.usage, inputTokens: Math.max(inputTokens, cacheReadTokens + cacheWriteTokens) };
  const keepsAnHour = KEEP_AN_HOUR.includes(providerOf({ id: model, baseUrl }));
  const hourWrites = keepsAnHour ? Math.min(hourCacheWriteTokens, cacheWriteTokens) : 0;
  return override ? ownCost(override, usage, hourWrites) : listedCost(model, usage, hourWrites, baseUrl);
}

/** What a reservation holds for a call: for its input, and for each token of its output. */
export interface CallPrice {
  input: number;
  perOutputToken: number;
}

/** The dearest case: none of the input is in the cache, and all of it may be written there for an hour. */
export function dearestPrice(pricing: Pricing, inputTokens: number): CallPrice | null {
  const plain = { inputTokens, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };
  const unwritten = pricing(plain);
  if (unwritten === null) return null;
  const written = pricing({ ...plain, cacheWriteTokens: inputTokens, hourCacheWriteTokens: inputTokens }) ?? 0;
  const withOutput = pricing({ ...plain, outputTokens: 1e6 }) ?? unwritten;
  return { input: Math.max(unwritten, written), perOutputToken: (withOutput - unwritten) / 1e6 };
}

export function contextWindow(model: string, baseUrl?: string): number | null {
  return lookUp(model, {}, baseUrl)?.model.context_window ?? null;
}
