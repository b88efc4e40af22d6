import { costUsd } from "@/server/core/models/price";
import { NO_USAGE, type TokenUsage } from "@/server/core/models/usage";
import type { readModelSettings } from "./model-settings";

/** What a use of a model costs, at an admin's own price or else the listed one. Null where there is neither. */
export function priceOf(
  { prices }: Awaited<ReturnType<typeof readModelSettings>>,
  model: { id: string; baseUrl?: string },
  usage: Partial<TokenUsage> = {},
): number | null {
  const override = prices[model.id];
  return costUsd({ model: model.id, baseUrl: model.baseUrl, override, usage: { ...NO_USAGE, ...usage } });
}
