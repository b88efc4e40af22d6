import { z } from "zod";
import { verdictOf } from "@/server/core/attended/verdict";
import { loadRun } from "@/server/platform/log/load-run";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { callTool } from "./call-tool";
import { releaseWork } from "./change-attendance";
import { listOpenWork } from "./list-open-work";
import { readWork } from "./read-work";
import { nameSchema, takeWork, workFilterSchema } from "./take-work";

const MAX_INPUT_CHARACTERS = 4_000_000;

const view = procedure("view");
const attend = procedure("steer");
const holding = z.object({ runId: z.string(), lease: z.int().positive() });
const input = z
  .record(z.string(), z.json())
  .refine((value) => JSON.stringify(value).length <= MAX_INPUT_CHARACTERS, "The input is over 4 MB. Send it in parts.");

export const attendedRouter = router({
  list: view
    .input(z.object({ runId: z.string().optional() }))
    .query(({ ctx: { projectIds }, input }) => listOpenWork({ ...input, projectIds })),
  take: attend
    .input(workFilterSchema)
    .mutation(({ ctx: { actor: by, projectIds }, input, signal }) => takeWork({ ...input, by, projectIds, signal })),
  read: attend.input(holding).query(({ ctx: { actor: by }, input }) => readWork({ ...input, by })),
  useTool: attend
    .input(holding.extend({ tool: nameSchema.optional(), input }))
    .mutation(({ ctx: { actor: by }, input, signal }) => callTool({ ...input, by, signal })),
  release: attend.input(holding).mutation(({ ctx: { actor: by }, input }) => releaseWork({ ...input, by })),
  verdict: view
    .input(z.object({ runId: z.string() }))
    .query(async ({ input }) => verdictOf(await loadRun(input.runId))),
});
