import { z } from "zod";
import { acceptLinks } from "@/server/attachments/accept-links";
import { contractSchema } from "@/server/core/run/plan/contract";
import { webUrlSchema } from "@/server/core/settings/web-address";
import { can } from "@/server/core/team/permissions";
import { awaitJob } from "@/server/platform/queue/await-job";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { listExampleBriefs } from "@/server/scaffolds/example-briefs";
import { fileBrief, requireMaySign } from "./file-brief";

const lines = z.array(z.string()).optional();

export const briefsRouter = router({
  file: procedure("file-brief")
    .input(
      z.object({
        projectId: z.string(),
        brief: z.string(),
        title: z.string().max(1_000).optional(),
        follows: z.string().max(100).optional(),
        autoSign: z.boolean().optional(),
        issue: z.object({ claims: lines, criteria: lines, kind: contractSchema.shape.kind.optional() }).optional(),
      }),
    )
    .mutation(async ({ ctx, input }) => {
      if (input.autoSign) requireMaySign(ctx.role);
      await acceptLinks(ctx, input.projectId, input.brief);
      return fileBrief({ actor: ctx.actor, ...input });
    }),
  examples: procedure("view").query(listExampleBriefs),
  fetch: procedure("file-brief")
    .input(z.object({ url: webUrlSchema }))
    // Otherwise any member could read the instance's own network through it.
    .mutation(async ({ ctx, input }) => ({
      text: await awaitJob("fetch-brief", { ...input, allowPrivate: can(ctx.role, "manage-projects") }),
    })),
});
