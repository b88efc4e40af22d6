import type { Chat } from "@/server/core/chat/chat";
import { MillwrightError } from "@/server/core/errors";
import { parseModelId } from "@/server/core/models/model-id";
import { PROVIDERS } from "@/server/core/models/providers";
import { modelIdSchema, readModelSettings } from "@/server/models/model-settings";
import { loadOwner } from "@/server/platform/log/load-owner";

/** The conversation's own model first, then the builder's, then the others that Settings names. */
export async function knownModels(chatId: string | null): Promise<{ current: string | null; all: string[] }> {
  const { roles, default: fallback, stronger } = await readModelSettings();
  const current = (chatId && (await loadOwner<Chat>(chatId)).model) ?? roles.builder ?? fallback;
  return {
    current,
    all: [...new Set([current, fallback, ...Object.values(roles), stronger].flatMap((id) => id ?? []))],
  };
}

function providerOf(id: string): string {
  return parseModelId(id).provider;
}

/** A model's name shows in everyone's analytics, so a sentence after the command must not become one. */
function modelId(id: string): string {
  if (/\s/.test(id)) throw new MillwrightError("invalid", "A model's name has no spaces. Write NAME or PROVIDER:NAME.");
  return modelIdSchema.parse(id);
}

/** A name alone keeps the provider. Ollama's names hold a colon, which anywhere else is a mistyped provider. */
export function modelNamed(given: string, current: string | null): string {
  const provider = current && providerOf(current);
  const isWhole = PROVIDERS.some((each) => given.toLowerCase().startsWith(`${each}:`));
  const isName = provider && !isWhole && (provider === "openai-compatible" || !given.includes(":"));
  return modelId(isName ? `${provider}:${given}` : given);
}

export function modelAtProvider(given: string, known: string[]): string {
  const [first = "", ...name] = given.split(/\s+/);
  const provider = PROVIDERS.find((each) => each === first.toLowerCase());
  if (!provider) throw new MillwrightError("invalid", `That is not a provider. Use ${PROVIDERS.join(", ")}.`);
  if (name.length > 0) return modelId(`${provider}:${name.join(" ")}`);
  const id = known.find((each) => providerOf(each) === provider);
  if (id) return id;
  throw new MillwrightError("invalid", `Settings names no model of ${provider}. Name one: /provider ${provider} MODEL`);
}
