import type { Chat } from "@/server/core/chat/chat";
import { MillwrightError } from "@/server/core/errors";
import { parseConnection } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDER_TABLE, PROVIDERS } from "@/server/core/models/providers";
import { modelIdSchema, readModelSettings } from "@/server/models/model-settings";
import { pickedModel } from "@/server/models/picked-model";
import { loadOwner } from "@/server/platform/log/load-owner";

/** The conversation's own model first, then the builder's, then the others that Settings names. */
export async function knownModels(chatId: string | null): Promise<{ current: string | null; all: string[] }> {
  const { roles, default: chosen, stronger } = await readModelSettings();
  const fallback = chosen ?? (await pickedModel());
  const current = (chatId && (await loadOwner<Chat>(chatId)).model) ?? roles.builder ?? fallback;
  return {
    current,
    all: [...new Set([current, fallback, ...Object.values(roles), stronger].flatMap((id) => id ?? []))],
  };
}

function startsWithProvider(text: string): boolean {
  return PROVIDERS.some((provider) => text.toLowerCase().split(/[/:]/)[0] === provider);
}

/** A model's name shows in everyone's analytics, so a sentence after the command must not become one. */
function modelId(id: string): string {
  if (/\s/.test(id)) throw new MillwrightError("invalid", "A model's name has no spaces. Write NAME or PROVIDER:NAME.");
  return modelIdSchema.parse(id);
}

/** A name alone keeps the connection. A colon in it is a mistyped provider, except where names hold colons. */
export function modelNamed(given: string, current: string | null): string {
  if (!current) return modelId(given);
  const { provider, connection } = parseModelId(current);
  const hasColons = PROVIDER_TABLE[provider].credential === "optional key" || /^(bedrock|openrouter)$/.test(provider);
  // OpenRouter's `deepseek/NAME:free` has the shape of a labelled connection.
  const isOfMaker = provider === "openrouter" && /^(?!openrouter\/)[^:]+\/[^:]+:[a-z]+$/.test(given);
  const isName = !given.includes(":") || isOfMaker || (hasColons && !startsWithProvider(given));
  return modelId(isName ? `${connection}:${given}` : given);
}

export function modelAtProvider(given: string, known: string[]): string {
  const [first = "", ...name] = given.split(/\s+/);
  if (!startsWithProvider(first)) {
    throw new MillwrightError("invalid", `That is not a provider. Use ${PROVIDERS.join(", ")}.`);
  }
  const { connection } = parseConnection(first);
  if (name.length > 0) return modelId(`${connection}:${name.join(" ")}`);
  const id = known.find((each) => parseModelId(each).connection === connection);
  if (id) return id;
  throw new MillwrightError(
    "invalid",
    `Settings names no model of ${connection}. Name one: /provider ${connection} MODEL`,
  );
}
