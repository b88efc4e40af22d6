import { z } from "zod";
import { storable } from "@/server/core/text/storable";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { checkRepository } from "@/workers/gates/check-repository";
import { describeCheck } from "@/workers/gates/describe-check";
import { projectEnvironment } from "@/workers/jobs/context/project-environment";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { projectObstacle } from "@/workers/jobs/context/reach-project";
import { defineJob } from "@/workers/runtime/define-job";
import { liveText } from "@/workers/runtime/live-text";

/** What `millwright check` does. Its output goes live under `checkId`. */
export const checkProject = defineJob({
  payload: z.object({ projectId: z.string(), checkId: z.string() }),
  obstacle: projectObstacle,
  async run({ projectId, checkId }, { signal }): Promise<{ passed: boolean; text: string }> {
    const sandbox = await projectEnvironment(projectId);
    const repository = await projectRepository(projectId);
    const secrets = await knownSecrets(projectId);
    const live = liveText({ runId: checkId, work: checkId, secrets });
    const write = (text: string): void => live.add(null, text);
    const found = await checkRepository({ repository, sandbox, signal, write, secrets }).finally(live.end);
    const text = describeCheck(found);
    return { passed: found.passed, text: storable(text) };
  },
});
