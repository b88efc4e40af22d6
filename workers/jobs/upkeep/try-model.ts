import { z } from "zod";
import { modelAccess } from "@/server/models/model-access";
import { testModel } from "@/workers/agent/test-model";
import { defineJob } from "@/workers/runtime/define-job";

export const tryModel = defineJob({
  payload: z.object({
    model: z.string(),
    /** A connection to use in place of the saved one. `secret` is its key's name in the table of secrets. */
    unsaved: z.object({ baseUrl: z.string().nullable(), secret: z.string().optional() }).optional(),
  }),
  run: async ({ model, unsaved }): ReturnType<typeof testModel> => testModel(await modelAccess(model, unsaved)),
});
