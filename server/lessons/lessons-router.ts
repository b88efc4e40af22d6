import { z } from "zod";
import { lastDays } from "@/server/analytics/period";
import { LESSON_STATUSES } from "@/server/core/library/lesson";
import { prisma } from "@/server/platform/db/prisma";
import { askedProjects, inProjects } from "@/server/platform/trpc/project-scope";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { decideLesson, decisionSchema } from "./decide-lesson";
import { readLearning } from "./read-learning";
import { listLessons, readEvidence } from "./read-lessons";
import { sendScribe } from "./send-scribe";

const MAX_SCRIBE_JOBS = 20;
const view = procedure("view");
const curate = procedure("curate");
const scope = z.object({ projectId: z.string().optional() });

export const lessonsRouter = router({
  list: view
    .input(scope.extend({ status: z.enum(LESSON_STATUSES).optional(), id: z.string().optional() }))
    .query(({ ctx, input }) => listLessons({ ...input, projectIds: askedProjects(ctx, input) })),
  evidence: view.input(z.object({ projectId: z.string(), id: z.string() })).query(({ input }) => readEvidence(input)),
  learning: view
    .input(scope.extend({ days: z.int().min(1).max(366).default(30) }))
    .query(({ ctx, input }) => readLearning(lastDays({ count: input.days, projectIds: askedProjects(ctx, input) }))),
  /** The scribe's latest job on each topic of a run. */
  scribings: view.input(scope.extend({ runId: z.string().optional() })).query(({ ctx, input }) =>
    prisma().scribeJob.findMany({
      where: {
        runId: input.runId,
        ...inProjects(askedProjects(ctx, input)),
        at: { gt: lastDays({ count: 7, projectIds: null }).since },
      },
      distinct: ["runId", "topic"],
      orderBy: { at: "desc" },
      take: MAX_SCRIBE_JOBS,
    }),
  ),
  decide: curate.input(decisionSchema).mutation(({ ctx: { actor }, input }) => decideLesson({ actor, ...input })),
  sendScribe: curate.input(z.object({ runId: z.string() })).mutation(({ input }) => sendScribe(input.runId)),
});
