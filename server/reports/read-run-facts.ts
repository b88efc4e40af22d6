import { SUMS } from "@/server/analytics/read-spending";
import type { RunFacts } from "@/server/core/report/run-report";
import { TIMELINE_ACTS } from "@/server/core/report/run-timeline";
import { prisma } from "@/server/platform/db/prisma";
import { runStream } from "@/server/platform/log/streams";
import { readProject } from "@/server/projects/read-project";
import { readRun } from "@/server/runs/read-run";

/** From the projections alone, so the length of the log does not matter. */
export async function readRunFacts(runId: string): Promise<RunFacts> {
  const [run, acts, spending] = await Promise.all([
    readRun(runId),
    prisma().act.findMany({
      where: { stream: runStream(runId), type: { in: TIMELINE_ACTS } },
      orderBy: { seq: "asc" },
    }),
    prisma().$queryRaw<RunFacts["spending"]>`
      SELECT role, model, ${SUMS} FROM "Spending" WHERE "runId" = ${runId} GROUP BY 1, 2`,
  ]);
  const { name: projectName } = await readProject(run.projectId);
  return { run, projectName, spending, acts: acts.map((act) => ({ ...act, at: act.at.getTime() })) };
}
