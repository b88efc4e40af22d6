import { z } from "zod";
import { prisma } from "@/server/platform/db/prisma";
import { liveWorkers } from "@/server/platform/queue/leases";
import { setSetting } from "@/server/platform/settings/change-setting";
import { inProjects } from "@/server/platform/trpc/project-scope";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { isEverythingPaused } from "@/server/runs/everything-paused";
import { readHealth } from "./read-health";
import { readMetrics } from "./read-metrics";
import { readSetup } from "./read-setup";

export const healthRouter = router({
  overview: procedure("view").query(({ ctx }) => readHealth(ctx.projectIds)),
  /** What the frame of every page shows. */
  glance: procedure("view").query(async ({ ctx }) => {
    const [inbox, lessons, paused, workers] = await Promise.all([
      prisma().inboxItem.count({ where: inProjects(ctx.projectIds) }),
      prisma().lesson.count({ where: { status: "proposed", ...inProjects(ctx.projectIds) } }),
      isEverythingPaused(),
      liveWorkers(),
    ]);
    return { inbox: inbox + lessons, paused, workers: workers.length };
  }),
  setup: procedure("view").query(readSetup),
  metrics: procedure("view").query(({ ctx }) => readMetrics(ctx.projectIds)),
  pause: procedure("manage-instance")
    .input(z.object({ paused: z.boolean() }))
    .mutation(({ ctx: { actor }, input }) => setSetting({ actor, key: "paused", value: input.paused })),
});
