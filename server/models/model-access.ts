import { MillwrightError } from "@/server/core/errors";
import { accessProblem, type ModelEndpoint } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { getSecret } from "@/server/platform/secrets/store";
import { connectionAt, readConnection } from "./connections";

/** What it takes to call a model, from the settings or else the environment. `unsaved` is a connection that is being tested. */
export async function modelAccess(
  id: string,
  unsaved?: { baseUrl: string | null; secret?: string },
): Promise<ModelEndpoint> {
  const { provider, name } = parseModelId(id);
  const { apiKey, baseUrl } = await (unsaved ? connectionAt(provider, unsaved.baseUrl) : readConnection(provider));
  const newKey = unsaved?.secret && (await getSecret(unsaved.secret));
  const access = { id: `${provider}:${name}`, apiKey: newKey || apiKey, baseUrl };
  const problem = accessProblem(access);
  if (problem) throw new MillwrightError("invalid", problem);
  return access;
}
