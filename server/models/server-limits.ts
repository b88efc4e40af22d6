import { MillwrightError } from "@/server/core/errors";
import { parseModelId } from "@/server/core/models/model-id";

function tokensIn(variable: string, least: number): number | undefined {
  const text = process.env[variable]?.trim();
  if (!text) return undefined;
  if (/^\d{1,8}$/.test(text) && Number(text) >= least) return Number(text);
  throw new MillwrightError(
    "invalid",
    `${variable} must be a whole number of tokens, ${least} or more. Correct it, or unset it.`,
  );
}

/** No table knows the window that a local server was started with, or how long a slow model may be left to talk. */
export function serverLimits(model: string): { contextTokens?: number; outputTokens?: number } {
  if (parseModelId(model).provider !== "openai-compatible") return {};
  return {
    contextTokens: tokensIn("OPENAI_COMPATIBLE_CONTEXT_TOKENS", 2_048),
    outputTokens: tokensIn("OPENAI_COMPATIBLE_OUTPUT_TOKENS", 16),
  };
}
