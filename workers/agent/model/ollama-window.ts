import { asObject } from "@/server/core/ecosystems/read-config";
import type { ModelEndpoint } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { openListSource } from "./lists/list-source";
import { loadedWindows } from "./lists/ollama-list";

const ASK_MS = 10_000;

/** Whether Ollama has signed this chunk of a reply. */
export function isFromOllama(chunk: unknown): boolean {
  return asObject(chunk).system_fingerprint === "fp_ollama";
}

/**
 * Ollama drops the start of a prompt that does not fit, with no error. Another client may have made it load the model
 * with another window, so ask after each reply. Null where it does not say, as behind a proxy that passes only `/v1` on.
 */
export async function readOllamaWindow(access: ModelEndpoint): Promise<number | null> {
  const wanted = parseModelId(access.id).name.toLowerCase();
  const loaded = await loadedWindows(openListSource(access, ASK_MS)).catch(() => []);
  return [...loaded].find(([name]) => [wanted, `${wanted}:latest`].includes(name.toLowerCase()))?.[1] ?? null;
}
