import { isMillwrightError } from "@/server/core/errors";
import { chooseHarness } from "@/server/models/harness-settings";
import { modelAccess } from "@/server/models/model-access";
import { readModelSettings } from "@/server/models/model-settings";
import { prisma } from "@/server/platform/db/prisma";

async function usableModel(): Promise<string | null> {
  try {
    if ((await chooseHarness("default")).kind === "attended") return "Attended mode";
    const { default: id } = await readModelSettings();
    return id && (await modelAccess(id)).id;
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
