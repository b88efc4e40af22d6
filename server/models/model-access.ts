import { MillwrightError } from "@/server/core/errors";
import { accessProblem, parseModelId } from "@/server/core/model-id";
import { readConnection } from "./connections";

/** What it takes to call a model, from the settings or else the environment. */
export async function modelAccess(id: string): Promise<{ id: string; apiKey?: string; baseUrl?: string }> {
  const { provider, name } = parseModelId(id);
  const { apiKey, baseUrl } = await readConnection(provider);
  const access = { id: `${provider}:${name}`, apiKey, baseUrl };
  const problem = accessProblem(access);
  if (problem) throw new MillwrightError("invalid", problem);
  return access;
}
