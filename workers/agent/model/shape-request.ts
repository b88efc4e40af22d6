import type { LanguageModelV3CallOptions, LanguageModelV3Prompt } from "@ai-sdk/provider";
import type { DescribedTool } from "@/server/core/agents/turn";
import type { Model } from "./open-model";

export interface PlainRequest {
  prompt: LanguageModelV3Prompt;
  tools: DescribedTool[];
  maxOutputTokens: number;
}

export interface ShapedRequest {
  options: LanguageModelV3CallOptions;
  /** Stands for all that was sent. The reply's reasoning goes back only after the same. */
  prefix?: string;
}

/** The request as its provider's rules want it. */
export function shapeRequest({ provider }: Model, { prompt, tools, maxOutputTokens }: PlainRequest): ShapedRequest {
  const isResponses = provider === "openai" || provider === "azure";
  // Left out, Responses would make every optional argument required.
  const strict = isResponses ? false : undefined;
  return {
    options: {
      prompt,
      tools: tools.length > 0 ? tools.map((tool) => ({ ...tool, type: "function" as const, strict })) : undefined,
      maxOutputTokens,
      // The log is the only store, so reasoning comes back encrypted and is sent again from there.
      providerOptions: isResponses ? { openai: { store: false } } : undefined,
    },
  };
}
