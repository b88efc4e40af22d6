import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { isSame } from "@/server/core/edit/plain-values";
import { MillwrightError } from "@/server/core/errors";
import { type ForgeChange, type ForgeSettings, forgeSettingsSchema } from "@/server/core/forge/forge-settings";
import { locateForge } from "@/server/core/forge/locate-forge";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import {
  deleteProjectSecrets,
  readProjectSecrets,
  type SecretsChange,
  saveProjectSecrets,
} from "@/server/projects/project-secrets";
import { readProject } from "@/server/projects/read-project";
import type { ProjectAct } from "@/server/projects/record-project";
import { changeSettings } from "@/server/projects/update-project";
import { wakeForgeSync } from "./wake-forge-sync";

interface ForgeConnection extends ProjectAct, Edit<ForgeChange> {
  forge: ForgeChange;
  /** Those left out stay as they are. */
  secrets: SecretsChange;
}

/** As a form has it, with an empty text for what is not set. */
function withBlanks(forge: ForgeSettings | null): ForgeSettings | null {
  return forge && { ...forge, apiUrl: forge.apiUrl ?? "", appId: forge.appId ?? "" };
}

function mergeForge(
  stored: ForgeSettings | null,
  { forge, secrets, shown, overwrite }: ForgeConnection,
): ForgeSettings {
  const current = withBlanks(stored);
  // The address and the App belong to one kind of forge, and a token takes the place of an App.
  const apiUrl = forge.apiUrl ?? (forge.kind === current?.kind ? undefined : "");
  const appId = forge.appId ?? (forge.kind === current?.kind && !secrets.token ? undefined : "");
  const merged = mergeEdit({
    what: "the project's forge",
    schema: forgeSettingsSchema,
    current,
    shown,
    change: { ...forge, apiUrl, appId },
    overwrite,
    // A secret goes only to the address that it was entered for.
    restsOn: secrets.token || secrets.appKey ? ["kind", "apiUrl", "appId"] : [],
  });
  return { ...merged, apiUrl: merged.apiUrl || undefined, appId: merged.appId || undefined };
}

/** Changes nothing unless a worker reaches the forge with these settings, and may write there. */
export async function connectForge(connection: ForgeConnection): Promise<{ login: string }> {
  const { projectId, secrets } = connection;
  const { origin, settings } = await readProject(projectId);
  const forge = mergeForge(settings.forge, connection);
  const given = Object.fromEntries(Object.entries(secrets).filter(([, value]) => value));
  const hostOf = (apiUrl?: string): string => new URL(locateForge({ kind: forge.kind, origin, apiUrl }).apiUrl).origin;
  const isElsewhere = hostOf(forge.apiUrl) !== hostOf(settings.forge?.apiUrl);
  const stored = isElsewhere ? {} : await readProjectSecrets(projectId, ["token", "runToken", "appKey"]);
  const tried = { ...stored, ...given };
  if (forge.appId && (forge.kind !== "github" || !tried.appKey))
    throw new MillwrightError("invalid", "An App is for GitHub only, and needs both its ID and its private key.");
  if (isElsewhere && Object.keys(given).length === 0)
    throw new MillwrightError("invalid", "The stored token is not sent to a new address. Enter it again.");

  // A queue carries no secret, so the worker finds them under an id of their own.
  const trial = newId();
  await saveProjectSecrets(trial, tried);
  const { login } = await awaitJob("check-forge", { secretsOf: trial, origin, forge }).finally(() =>
    deleteProjectSecrets(trial),
  );
  const saveSecrets = (): Promise<void> =>
    saveProjectSecrets(projectId, { ...given, ...(!forge.appId && { appKey: null }) });
  if (isSame(forge, settings.forge) && isSame(forge, (await readProject(projectId)).settings.forge))
    await saveSecrets();
  else {
    await changeSettings(connection, async (now) => {
      // The check takes a while, so what was tried is merged once more, under the lock.
      const tested = { ...connection, forge: withBlanks(forge) ?? forge, shown: withBlanks(settings.forge) };
      const merged = mergeForge(now.forge, tested);
      await saveSecrets();
      return { forge: merged };
    });
  }
  await wakeForgeSync(projectId, "change");
  return { login };
}

/** The project goes on as a plain git remote, with its token. */
export async function disconnectForge({ actor, projectId }: ProjectAct): Promise<void> {
  await changeSettings({ actor, projectId }, async () => ({ forge: null }));
  await saveProjectSecrets(projectId, { runToken: null, appKey: null, webhookSecret: null });
  await wakeForgeSync(projectId, "change");
}
