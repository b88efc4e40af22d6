import { storable } from "@/server/core/storable";
import { redactText } from "@/server/platform/log/redact";
import type { ErrandPayload, ErrandResult } from "@/server/platform/queue/errands";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";
import { readProject } from "@/server/projects/read-project";
import { checkRepository } from "@/workers/gates/check-repository";
import { describeCheck } from "@/workers/gates/describe-check";
import { redactingPrinter } from "@/workers/gates/redact-check";
import { liveText } from "../lease/live-text";
import { projectEnvironment } from "../support/project-environment";
import { projectRepository } from "../support/project-repository";
import { stoppable } from "./stoppable";

export function checkProject({
  projectId,
  checkId,
}: ErrandPayload<"check-project">): Promise<ErrandResult<"check-project">> {
  return stoppable(checkId, async (signal) => {
    const sandbox = await projectEnvironment(projectId, (await readProject(projectId)).settings);
    const repository = await projectRepository(projectId);
    const secrets = await knownSecrets(projectId);
    const live = liveText({ runId: checkId, work: checkId, secrets });
    const onEvent = redactingPrinter((text) => live.add(null, text), secrets);
    const found = await checkRepository({ repository, sandbox, signal, onEvent }).finally(live.end);
    const text = redactText(describeCheck(found), secrets);
    return { passed: found.passed, text: storable(text) };
  });
}
