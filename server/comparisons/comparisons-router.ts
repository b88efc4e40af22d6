import { z } from "zod";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { listComparisons, listSignedRuns, readComparison } from "./read-comparison";
import { comparisonSchema, startComparison } from "./start-comparison";

const view = procedure("view");

export const comparisonsRouter = router({
  list: view.query(({ ctx }) => listComparisons(ctx.projectIds)),
  get: view.input(z.object({ id: z.string() })).query(({ ctx, input }) => readComparison(input.id, ctx.projectIds)),
  signedRuns: view.input(z.object({ projectId: z.string() })).query(({ input }) => listSignedRuns(input.projectId)),
  start: procedure("sign")
    .input(comparisonSchema)
    .mutation(({ ctx: { actor }, input }) => startComparison({ actor, ...input })),
});
