import { isDeepStrictEqual } from "node:util";
import type { Actor } from "@/server/core/actor";
import { MillwrightError } from "@/server/core/errors";
import type { ForgeSettings } from "@/server/core/forge/forge-settings";
import { locateForge } from "@/server/core/forge/locate-forge";
import { newId } from "@/server/platform/new-id";
import { runErrand } from "@/server/platform/queue/run-errand";
import { readProject } from "@/server/projects/read-project";
import { updateProject } from "@/server/projects/update-project";
import { type ForgeSecrets, NO_SECRETS, readForgeSecrets, saveForgeSecrets } from "./forge-secrets";
import { wakeWatcher } from "./wake-watcher";

interface Connection {
  actor: Actor;
  projectId: string;
  forge: ForgeSettings;
  /** Those left out stay as they are. */
  secrets: Partial<Omit<ForgeSecrets, "webhookSecret">>;
}

/** Changes nothing unless a worker reaches the forge with these settings, and may write there. */
export async function connectForge({ actor, projectId, forge, secrets }: Connection): Promise<{ login: string }> {
  const { origin, settings } = await readProject(projectId);
  const given = Object.fromEntries(Object.entries(secrets).filter(([, value]) => value));
  const hostOf = (apiUrl?: string): string => new URL(locateForge({ kind: forge.kind, origin, apiUrl }).apiUrl).origin;
  const isElsewhere = hostOf(forge.apiUrl) !== hostOf(settings.forge?.apiUrl);
  const tried = { ...(isElsewhere ? NO_SECRETS : await readForgeSecrets(projectId)), ...given, webhookSecret: null };
  if (forge.appId && (forge.kind !== "github" || !tried.appKey))
    throw new MillwrightError("invalid", "An App is for GitHub only, and needs both its ID and its private key.");
  if (isElsewhere && Object.keys(given).length === 0)
    throw new MillwrightError("invalid", "The stored token is not sent to a new address. Enter it again.");

  // A queue carries no secret, so the worker finds them under an id of their own.
  const trial = newId();
  await saveForgeSecrets(trial, tried);
  const { login } = await runErrand("check-forge", { secretsOf: trial, origin, forge }).finally(() =>
    saveForgeSecrets(trial, NO_SECRETS),
  );
  await saveForgeSecrets(projectId, { ...given, ...(!forge.appId && { appKey: null }) });
  if (!isDeepStrictEqual(JSON.parse(JSON.stringify(forge)), settings.forge))
    await updateProject({ actor, projectId, settings: { forge } });
  await wakeWatcher(projectId, "change");
  return { login };
}

/** The project goes on as a plain git remote, with its token. */
export async function disconnectForge({ actor, projectId }: { actor: Actor; projectId: string }): Promise<void> {
  await updateProject({ actor, projectId, settings: { forge: null } });
  await saveForgeSecrets(projectId, { ...NO_SECRETS, token: undefined });
  await wakeWatcher(projectId, "change");
}
