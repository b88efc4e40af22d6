import { z } from "zod";
import { apiRoot } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { connectionsToPickFrom } from "@/server/core/models/pick-model";
import { getSetting, type Setting } from "@/server/platform/settings/get-setting";
import { readConnection, savedConnections } from "./connections";
import { readModelSettings } from "./model-settings";

const pickSchema = z.object({ id: z.string(), address: z.string() });
export type StoredPick = z.infer<typeof pickSchema>;

/** The model that a worker picked as the default. It is apart from the model settings, which only people change. */
export const PICKED: Setting<StoredPick | null> = { key: "picked-model", schema: pickSchema.nullable().default(null) };

export async function offeredConnections(): Promise<string[]> {
  return connectionsToPickFrom(process.env, await savedConnections());
}

/** Whether this process still has the connection that a model was picked from. */
export async function isStillOffered({ id, address }: StoredPick): Promise<boolean> {
  const { connection } = parseModelId(id);
  if (!(await offeredConnections()).includes(connection)) return false;
  return apiRoot({ id, ...(await readConnection(connection)).access }) === address;
}

/** The model that stands in for the default, while none is set and its connection is there. It asks no provider. */
export async function pickedModel(): Promise<string | null> {
  const pick = await getSetting(PICKED);
  return pick && !(await readModelSettings()).default && (await isStillOffered(pick)) ? pick.id : null;
}
