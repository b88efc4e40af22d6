import { procedure, router } from "@/server/platform/trpc/trpc";
import { actFilterSchema, listActs } from "./list-acts";

export const auditRouter = router({
  list: procedure("view-audit")
    .input(actFilterSchema)
    .query(({ input }) => listActs(input)),
});
