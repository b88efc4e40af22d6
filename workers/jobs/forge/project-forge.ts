import { MillwrightError } from "@/server/core/errors";
import type { ForgeSettings } from "@/server/core/forge/forge-settings";
import { event } from "@/server/core/run/events";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import { readCredentials, readProjectSecrets } from "@/server/projects/project-secrets";
import { type Project, readProject } from "@/server/projects/read-project";
import { type Forge, openForge } from "@/workers/forge/forge";
import { retryTimeOf } from "@/workers/forge/forge-errors";
import type { Credentials } from "@/workers/git/repository";
import type { Job } from "@/workers/runtime/leased-job";

export async function forgeWith(options: { secretsOf: string; origin: string; forge: ForgeSettings }): Promise<Forge> {
  const { kind, apiUrl, appId } = options.forge;
  const { token, runToken, appKey } = await readProjectSecrets(options.secretsOf, ["token", "runToken", "appKey"]);
  const login = appId && appKey ? { app: { id: appId, privateKey: appKey } } : { token: token ?? runToken ?? "" };
  return openForge({ kind, apiUrl, origin: options.origin, ...login });
}

export function forgeOf({ id, origin, settings: { forge } }: Project): Promise<Forge> {
  if (!forge) throw new MillwrightError("conflict", "The project has no forge. Connect one, or give `--forge`.");
  return forgeWith({ secretsOf: id, origin, forge });
}

/** What git reaches the project's origin with. An App's token expires, so the forge supplies it. */
export async function gitCredentialsOf(project: Project): Promise<Credentials> {
  const stored = await readCredentials(project.id);
  return project.settings.forge ? { ...stored, ...(await forgeOf(project)).gitCredentials } : stored;
}

/** A rate limit is no fault: the work waits until it ends. */
export async function withForge(job: Job, task: (forge: Forge) => Promise<void>): Promise<void> {
  const forge = await forgeOf(await readProject(job.run.projectId));
  await task(forge).catch(async (error: Error) => {
    const until = retryTimeOf(error);
    if (!until) throw error;
    await job.record([event("work.delayed", { key: job.key, reason: error.message, until, fault: false })]);
  });
}

/** A run's page, if this worker knows where the dashboard is. */
export function runUrl(runId: string): string | undefined {
  const dashboard = instanceUrl("");
  return dashboard ? `${dashboard}/runs/${runId}` : undefined;
}
