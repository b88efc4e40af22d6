import { z } from "zod";
import { procedure, router } from "@/server/platform/trpc/trpc";
import { startCheck } from "./start-check";
import { readCheck, readCheckOutput, stopCheck } from "./stored-check";

const project = z.object({ projectId: z.string() });
const view = procedure("view").input(project);
const manage = procedure("manage-projects").input(project);

export const checksRouter = router({
  get: view.query(({ input }) => readCheck(input.projectId)),
  output: view.query(({ input }) => readCheckOutput(input.projectId)),
  start: manage.mutation(({ input }) => startCheck(input.projectId)),
  stop: manage.mutation(({ input }) => stopCheck(input.projectId)),
});
