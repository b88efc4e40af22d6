import { z } from "zod";
import { MAX_DAYS, parsePeriod } from "@/server/core/report/period";
import { periodReport } from "@/server/core/report/period-report";
import { linksTo } from "@/server/core/report/report-parts";
import { runReport } from "@/server/core/report/run-report";
import { urlForLinks } from "@/server/platform/auth/instance-url";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { readProject } from "@/server/projects/read-project";
import { readPeriodFacts } from "./read-period-facts";
import { readRunFacts } from "./read-run-facts";

const day = z.string().max(40).optional();
const DAYS = `Give a whole number of days, from 1 to ${MAX_DAYS}.`;

export const reportsRouter = router({
  run: procedure("view")
    .input(z.object({ runId: z.string() }))
    .query(async ({ input: { runId } }) => ({
      markdown: runReport(await readRunFacts(runId), linksTo(urlForLinks())),
      fileName: `report-${runId}.md`,
    })),
  period: procedure("view")
    .input(
      z.object({
        projectId: z.string().optional(),
        from: day,
        to: day,
        days: z.int(DAYS).min(1, DAYS).max(MAX_DAYS, DAYS).optional(),
      }),
    )
    .query(async ({ ctx, input: { projectId, ...given } }) => {
      const period = parsePeriod(given, Date.now());
      const project = projectId ? await readProject(projectId) : null;
      const facts = await readPeriodFacts({ ...period, projectIds: project ? [project.id] : ctx.projectIds });
      return {
        markdown: periodReport({ ...facts, project }, linksTo(urlForLinks())),
        fileName: `report-${period.from}-to-${period.to}.md`,
      };
    }),
});
