import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { apiRoot, type ModelEndpoint } from "@/server/core/models/endpoint";
import type { ListedModel } from "@/server/core/models/listed-model";
import { authorizedFetch } from "./authorized-fetch";

const listSchema = z.object({ data: z.array(z.object({ id: z.string() })) });

/** The connection's models that can chat. Null where its server has no list. */
export async function listModels(access: ModelEndpoint): Promise<ListedModel[] | null> {
  const response = await authorizedFetch(access)(`${apiRoot(access)}/models`, { signal: AbortSignal.timeout(20_000) });
  if (response.status === 404) return null;
  if (!response.ok) throw new MillwrightError("invalid", `The list of models was refused with ${response.status}.`);
  return listSchema.safeParse(await response.json()).data?.data.map(({ id }) => ({ name: id, facts: {} })) ?? null;
}
