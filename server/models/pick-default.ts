import { isDeepStrictEqual } from "node:util";
import { MillwrightError, needsPerson } from "@/server/core/errors";
import { apiRoot } from "@/server/core/models/endpoint";
import { findListed, type ListModels } from "@/server/core/models/listed-model";
import { parseModelId } from "@/server/core/models/model-id";
import { NO_MODEL, pickModel, withAnyModelOf } from "@/server/core/models/pick-model";
import type { Actor } from "@/server/core/team/actor";
import { prisma } from "@/server/platform/db/prisma";
import { liveWorkers } from "@/server/platform/queue/leases";
import { changeSetting } from "@/server/platform/settings/change-setting";
import { getSetting } from "@/server/platform/settings/get-setting";
import { modelAccess } from "./model-access";
import { isStillOffered, offeredConnections, PICKED, type StoredPick } from "./picked-model";

const BY_ITSELF: Actor = { id: "picked-model", name: "Millwright" };

/** A run that awaits approval counts, as a person may still send it back. */
async function hasOpenRun(): Promise<boolean> {
  return (await prisma().run.findFirst({ where: { endedAt: null }, select: { id: true } })) !== null;
}

/** What would be picked now. Nothing is stored. */
export async function pickAfresh(list: ListModels): Promise<StoredPick> {
  const [connection] = await offeredConnections();
  if (!connection) throw new MillwrightError("invalid", NO_MODEL);
  return withAnyModelOf(connection, async (id) => {
    const access = await modelAccess(id);
    return { id: pickModel(access, await list(access)), address: apiRoot(access) };
  });
}

/** Of workers that pick at once, the first to write wins. */
async function replace(seen: StoredPick | null, fresh: StoredPick): Promise<string> {
  let { id } = fresh;
  if (isDeepStrictEqual(seen, fresh)) return id;
  await changeSetting(PICKED, BY_ITSELF, (current) => {
    if (!current || isDeepStrictEqual(current, seen)) return fresh;
    id = current.id;
    return undefined;
  });
  return id;
}

/** The model for roles that have none, the same on every worker. It is picked the first time that one is needed. */
export async function pickDefault(list: ListModels): Promise<string> {
  const stored = await getSetting(PICKED);
  if (stored && (await isStillOffered(stored))) return stored.id;
  // Workers with different keys would otherwise move a run from one provider to the other, and back.
  if (stored && !process.env.MILLWRIGHT_MODEL?.trim() && (await liveWorkers()).length > 1 && (await hasOpenRun())) {
    throw new MillwrightError(
      "invalid",
      `${stored.id} was picked for the open runs, but this worker lacks its key or address. Give every worker the same variables, or choose a model in Settings → Models.`,
    );
  }
  return replace(stored, await pickAfresh(list));
}

async function isStillServed({ id }: StoredPick, list: ListModels): Promise<boolean> {
  const models = await list(await modelAccess(id));
  const listed = models && findListed(models, parseModelId(id).name);
  return !models || (Boolean(listed) && listed?.stage !== "retired");
}

/** The same, for a new run. The pick follows the provider's list, but does not change under a run that can still use it. */
export async function renewDefault(list: ListModels): Promise<string> {
  const stored = await getSetting(PICKED);
  if (!stored || !(await isStillOffered(stored))) return pickDefault(list);
  try {
    if ((await hasOpenRun()) && (await isStillServed(stored, list))) return stored.id;
    return await replace(stored, await pickAfresh(list));
  } catch (error) {
    if (needsPerson(error)) throw error;
    // A run waits out a provider's outage, so one need not keep it from starting.
    return stored.id;
  }
}
