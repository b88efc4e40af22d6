import { z } from "zod";
import { redactText } from "@/server/core/secrets/redact-text";
import { storable } from "@/server/core/text/storable";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { projectObstacle } from "@/workers/jobs/context/reach-project";
import { defineJob } from "@/workers/runtime/define-job";

const MAX_BYTES = 2_000_000;

export const readDiff = defineJob({
  payload: z.object({ projectId: z.string(), from: z.string(), to: z.string() }),
  obstacle: projectObstacle,
  async run({ projectId, from, to }): Promise<{ text: string; cut: boolean }> {
    const repository = await projectRepository(projectId, [from, to]);
    const { text, cut } = await repository.diff(from, to, { maxBytes: MAX_BYTES });
    return { text: storable(redactText(text, await knownSecrets())), cut };
  },
});
