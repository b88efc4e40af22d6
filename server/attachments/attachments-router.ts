import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { loadRun } from "@/server/platform/log/load-run";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { readProject } from "@/server/projects/read-project";
import { addAttachment, readAttachment } from "./store";

const NOT_BASE64 = /[^\w+/=\s-]/;

const file = z.object({
  name: z.string().trim().min(1).max(255),
  base64: z.string().refine((text) => !NOT_BASE64.test(text), "Give the file's bytes in base64."),
  projectId: z.string().optional(),
  runId: z.string().optional(),
});

async function projectOf({ projectId, runId }: z.infer<typeof file>): Promise<string> {
  if (runId !== undefined) return (await loadRun(runId)).projectId;
  if (projectId === undefined)
    throw new MillwrightError("invalid", "Say what the file is for: a projectId or a runId.");
  return (await readProject(projectId)).id;
}

export const attachmentsRouter = router({
  /** The file counts as attached once a brief or a comment holds the `markdown`, or any link to the `path`. */
  add: procedure("comment")
    .input(file)
    .mutation(async ({ input }) =>
      addAttachment({
        projectId: await projectOf(input),
        name: input.name,
        bytes: Buffer.from(input.base64, "base64"),
      }),
    ),
  read: procedure("view")
    .input(z.object({ id: z.string().max(100) }))
    .query(async ({ ctx, input }) => {
      const bytes = await readAttachment(input.id, ctx.projectIds);
      if (!bytes) throw new MillwrightError("not-found", "You can see no such attachment. It may have expired.");
      return { base64: bytes.toString("base64") };
    }),
});
