import { MillwrightError } from "@/server/core/errors";
import { variableFor } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDER_TABLE } from "@/server/core/models/providers";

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
  const { credential, addressVariable } = PROVIDER_TABLE[parseModelId(model).provider];
  if (credential !== "optional key") return {};
  const variable = (ending: string): string => variableFor(model, addressVariable.replace("BASE_URL", ending));
  return {
    contextTokens: tokensIn(variable("CONTEXT_TOKENS"), 2_048),
    outputTokens: tokensIn(variable("OUTPUT_TOKENS"), 16),
  };
}
