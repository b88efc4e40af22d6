import { z } from "zod";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { listActs } from "./list-acts";

export const auditRouter = router({
  list: procedure("view-audit")
    .input(
      z.object({
        projectId: z.string().optional(),
        actorId: z.string().optional(),
        cursor: z.object({ at: z.date(), stream: z.string(), seq: z.int32() }).nullish(),
      }),
    )
    .query(({ input }) => listActs(input)),
});
