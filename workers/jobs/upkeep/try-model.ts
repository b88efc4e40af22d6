import { z } from "zod";
import { modelAccess, unsavedSchema } from "@/server/models/model-access";
import { serverLimits } from "@/server/models/server-limits";
import { testModel } from "@/workers/agent/test-model";
import { defineJob } from "@/workers/runtime/define-job";

export const tryModel = defineJob({
  payload: z.object({ model: z.string(), unsaved: unsavedSchema.optional() }),
  run: async ({ model, unsaved }): ReturnType<typeof testModel> =>
    testModel({ ...(await modelAccess(model, unsaved)), ...serverLimits(model) }),
});
