import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { forgeSettingsSchema } from "@/server/core/forge/forge-settings";
import { briefOfIssue } from "@/server/core/forge/issue-address";
import { readProject } from "@/server/projects/read-project";
import { projectObstacle } from "@/workers/jobs/context/reach-project";
import { defineJob } from "@/workers/runtime/define-job";
import { attachUploads } from "./attach-uploads";
import { forgeOf, forgeWith } from "./project-forge";

export const checkForge = defineJob({
  /** `secretsOf` is the id under which the credentials to try are stored. */
  payload: z.object({ secretsOf: z.string(), origin: z.string(), forge: forgeSettingsSchema }),
  async run(payload): Promise<{ login: string }> {
    const forge = await forgeWith(payload);
    const { login } = await forge.checkAccess();
    if (payload.forge.intake) await forge.issues.ensureLabels();
    return { login };
  },
});

export const readForgeIssue = defineJob({
  payload: z.object({ projectId: z.string(), number: z.number() }),
  obstacle: projectObstacle,
  async run({ projectId, number }): Promise<{ brief: string; url: string }> {
    const forge = await forgeOf(await readProject(projectId));
    const issue = await forge.issues.read(number);
    if (!issue.open) throw new MillwrightError("conflict", `Issue ${number} is closed. Reopen it first.`);
    return { brief: await attachUploads(forge, projectId, briefOfIssue(issue), issue), url: issue.url };
  },
});
