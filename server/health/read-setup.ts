import { isMillwrightError } from "@/server/core/errors";
import { describePick } from "@/server/core/models/pick-model";
import { chooseHarness } from "@/server/models/harness-settings";
import { modelAccess } from "@/server/models/model-access";
import { readModelSettings } from "@/server/models/model-settings";
import { offeredConnections, pickedModel } from "@/server/models/picked-model";
import { prisma } from "@/server/platform/db/prisma";

async function usableModel(): Promise<string | null> {
  try {
    if ((await chooseHarness("default")).kind === "attended") return "Attended mode";
    const { default: id } = await readModelSettings();
    if (id) return (await modelAccess(id)).id;
    const offered = await offeredConnections();
    const picked = await pickedModel();
    if (picked) return describePick(picked, offered);
    const [connection] = offered;
    if (!connection) return null;
    await modelAccess(`${connection}:any`);
    return `Millwright will pick a model from ${connection}. You can choose your own in Settings.`;
  } catch (error) {
    if (isMillwrightError(error)) return null;
    throw error;
  }
}

/** How far the instance has come from a fresh start. */
export async function readSetup(): Promise<{ model: string | null; hasRun: boolean }> {
  const [model, run] = await Promise.all([usableModel(), prisma().run.findFirst({ select: { id: true } })]);
  return { model, hasRun: run !== null };
}
