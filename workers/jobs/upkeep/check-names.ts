import { z } from "zod";
import { throwIfUnavailable } from "@/server/core/errors";
import type { NameProblem } from "@/server/core/models/unknown-name";
import { modelAccess } from "@/server/models/model-access";
import { checkName } from "@/workers/agent/model/known-facts";
import { defineJob } from "@/workers/runtime/define-job";

export const checkNames = defineJob({
  payload: z.object({ models: z.array(z.string()) }),
  async run({ models }): Promise<NameProblem[]> {
    // A model may be named before its provider is connected.
    const problems = await Promise.all(models.map((id) => modelAccess(id).then(checkName, throwIfUnavailable)));
    return problems.flatMap((problem) => problem ?? []);
  },
});
