import { z } from "zod";
import type { ListedModel } from "@/server/core/models/listed-model";
import { withAnyModelOf } from "@/server/core/models/pick-model";
import { type Proposal, proposeModels } from "@/server/core/models/propose-models";
import { modelAccess, unsavedSchema } from "@/server/models/model-access";
import { listModels } from "@/workers/agent/model/list-models";
import { defineJob } from "@/workers/runtime/define-job";

export const listConnection = defineJob({
  payload: z.object({ connection: z.string(), unsaved: unsavedSchema.optional() }),
  run: ({ connection, unsaved }): Promise<{ models: ListedModel[] | null; proposal: Proposal | null }> =>
    withAnyModelOf(connection, async (id) => {
      const access = await modelAccess(id, unsaved);
      const models = await listModels(access);
      return { models, proposal: proposeModels(access, models ?? []) };
    }),
});
