import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { accessProblem, type ModelEndpoint } from "@/server/core/models/endpoint";
import { parseModelId } from "@/server/core/models/model-id";
import { connectionWith, placeSchema, readConnection, readCredential } from "./connections";

/** A connection that is being tried, in place of the saved one. `secret` starts the names of its credential's parts. */
export const unsavedSchema = z.object({ place: placeSchema.nullable(), secret: z.string().optional() });
export type UnsavedConnection = z.infer<typeof unsavedSchema>;

/** What it takes to call a model, from the settings or else the environment. */
export async function modelAccess(id: string, unsaved?: UnsavedConnection): Promise<ModelEndpoint> {
  const { connection, name } = parseModelId(id);
  const credential = unsaved?.secret ? await readCredential(connection, unsaved.secret) : {};
  const found = unsaved ? connectionWith(connection, unsaved.place, credential) : await readConnection(connection);
  const access = { id: `${connection}:${name}`, ...found.access };
  const problem = accessProblem(access);
  if (problem) throw new MillwrightError("invalid", problem);
  return access;
}
