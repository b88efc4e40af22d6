import { fileBrief } from "@/server/briefs/file-brief";
import { MillwrightError } from "@/server/core/errors";
import { prisma } from "@/server/platform/db/prisma";
import { awaitJob } from "@/server/platform/queue/await-job";
import type { ProjectAct } from "@/server/projects/record-project";
import { wakeForgeSync } from "./wake-forge-sync";

/** Files a forge's issue as a brief. The person who names it vouches for its text, as one who labels it does. */
export async function fileIssue(
  options: ProjectAct & { number: number; autoSign?: boolean },
): Promise<{ runId: string }> {
  const { number, ...filing } = options;
  const { projectId } = filing;
  const running = await prisma().forgeLink.findFirst({ where: { projectId, issue: number, endedAt: null } });
  if (running) {
    const fix = "Carry it on with `millwright resume`, or cancel it first.";
    throw new MillwrightError("conflict", `Issue ${number} already has the run ${running.runId}. ${fix}`);
  }
  const { brief, url } = await awaitJob("read-forge-issue", { projectId, number });
  const filed = await fileBrief({ ...filing, brief, source: { number, url, labelling: null } });
  await wakeForgeSync(projectId, "change");
  return filed;
}
