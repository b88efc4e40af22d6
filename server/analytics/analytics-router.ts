import { z } from "zod";
import { askedProjects } from "@/server/platform/trpc/project-scope";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { lastDays } from "./period";
import { readAgreement } from "./read-agreement";
import { readOutcomes } from "./read-outcomes";
import { countRuns, readRoadmap } from "./read-roadmap";
import { readSpending } from "./read-spending";

export const analyticsRouter = router({
  summary: procedure("view")
    .input(z.object({ projectId: z.string().optional(), days: z.int().min(1).max(366).default(30) }))
    .query(async ({ ctx, input }) => {
      const period = lastDays({ count: input.days, projectIds: askedProjects(ctx, input) });
      const [spending, outcomes] = await Promise.all([readSpending(period), readOutcomes(period)]);
      return { spending, ...outcomes };
    }),
  runCounts: procedure("view").query(({ ctx }) => countRuns(ctx.projectIds)),
  roadmap: procedure("view")
    .input(z.object({ projectId: z.string() }))
    .query(({ input }) => readRoadmap(input.projectId)),
  agreement: procedure("manage-models").query(readAgreement),
});
