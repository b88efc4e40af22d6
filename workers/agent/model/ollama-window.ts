import { z } from "zod";
import { asObject } from "@/server/core/ecosystems/read-config";
import { apiRoot } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import type { ModelAccess } from "../agent-host";
import { patientFetch } from "./patient-fetch";

const ASK_MS = 10_000;
const loadedSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.int().positive() })) });

/** Whether Ollama has signed this chunk of a reply. */
export function isFromOllama(chunk: unknown): boolean {
  return asObject(chunk).system_fingerprint === "fp_ollama";
}

/**
 * Ollama drops the start of a prompt that does not fit, with no error. It tells a model's window only while the model
 * is loaded, so ask after a reply. Null where it does not say, as behind a proxy that passes only `/v1` on.
 */
export async function readOllamaWindow(access: ModelAccess): Promise<number | null> {
  const wanted = parseModelId(access.id).name.toLowerCase();
  const headers = access.apiKey ? { authorization: `Bearer ${access.apiKey}` } : undefined;
  const url = `${apiRoot(access).replace(/\/v1\/?$/, "")}/api/ps`;
  const answer = await patientFetch(url, { headers, signal: AbortSignal.timeout(ASK_MS) })
    .then((response) => response.json())
    .catch(() => null);
  const loaded = loadedSchema.safeParse(answer).data?.models ?? [];
  return loaded.find(({ name }) => [wanted, `${wanted}:latest`].includes(name.toLowerCase()))?.context_length ?? null;
}
