import { z } from "zod";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { listComparisons, listSignedRuns, readComparison } from "./read-comparison";
import { comparisonSchema, startComparison } from "./start-comparison";

export const comparisonsRouter = router({
  list: procedure("view").query(({ ctx }) => listComparisons(ctx.projectIds)),
  get: procedure("view")
    .input(z.object({ id: z.string() }))
    .query(({ ctx: { projectIds }, input: { id } }) => readComparison({ id, projectIds })),
  signedRuns: procedure("view")
    .input(z.object({ projectId: z.string() }))
    .query(({ input }) => listSignedRuns(input.projectId)),
  start: procedure("sign")
    .input(comparisonSchema)
    .mutation(({ ctx: { actor }, input }) => startComparison({ actor, ...input })),
});
