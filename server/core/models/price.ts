import { calcPrice, type PriceCalculationResult, type Usage } from "@pydantic/genai-prices";
import { z } from "zod";
import { parseModelId } from "./model-id";
import type { TokenUsage } from "./usage";

const usd = z.number().min(0, "A price cannot be negative.").max(1e6);

/** Dollars per million tokens. Cache reads and writes cost as input unless they are given. */
export const priceSchema = z.object({
  inputPerMillion: usd,
  outputPerMillion: usd,
  cacheReadPerMillion: usd.optional(),
  cacheWritePerMillion: usd.optional(),
});

/** Behind a compatible server the same name may be a vendor's, a reseller's or a free local copy. */
function lookUp(model: string, usage: Usage, baseUrl?: string): PriceCalculationResult {
  const { provider, name } = parseModelId(model);
  if (provider !== "openai-compatible") return calcPrice(usage, name, { providerId: provider });
  return baseUrl ? calcPrice(usage, name, { providerApiUrl: baseUrl }) : null;
}

/** Null when the price is unknown. An `openai-compatible` model is priced by its server's `baseUrl`. */
export function costUsd(options: {
  model: string;
  usage: TokenUsage;
  override?: z.infer<typeof priceSchema>;
  baseUrl?: string;
}): number | null {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = options.usage;
  const uncached = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);
  if (options.override) {
    const { inputPerMillion: input, outputPerMillion: output } = options.override;
    const { cacheReadPerMillion: cacheRead = input, cacheWritePerMillion: cacheWrite = input } = options.override;
    return (
      (uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite + outputTokens * output) / 1e6
    );
  }
  const usage = {
    input_tokens: uncached + cacheReadTokens + cacheWriteTokens,
    cache_read_tokens: cacheReadTokens,
    cache_write_tokens: cacheWriteTokens,
    output_tokens: outputTokens,
  };
  return lookUp(options.model, usage, options.baseUrl)?.total_price ?? null;
}

export function contextWindow(model: string, baseUrl?: string): number | null {
  return lookUp(model, {}, baseUrl)?.model.context_window ?? null;
}
