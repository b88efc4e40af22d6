import { z } from "zod";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import type { McpServer } from "@/server/core/outside/outside-settings";
import {
  type Environment,
  type EnvironmentEntry,
  entryId,
  environmentSchema,
  type PrivateRegistry,
} from "@/server/core/settings/environment";
import { awaitJob } from "@/server/platform/queue/await-job";
import { worthHiding } from "@/server/platform/secrets/held-secrets";
import { putSecret } from "@/server/platform/secrets/store";
import { readProject } from "@/server/projects/read-project";
import type { ProjectAct } from "@/server/projects/record-project";
import { changeSettings } from "@/server/projects/update-project";
import { credentialKey, deleteUnusedSecrets, passwordKey, variableKey } from "./environment-secrets";

type EnvironmentEdit = ProjectAct & Edit<Environment>;
type EnvironmentPart = keyof Environment;
type Secret = { key: string; value: string };

/** Each kind of entry, as a refusal and the audit log name it. */
const ENTRY_NAMES = {
  secrets: "variable",
  registries: "registry",
  references: "reference",
  mcpServers: "MCP server",
  docsHosts: "documentation host",
};
const PART_NAMES: Record<string, string> = { mcpServers: "MCP servers", docsHosts: "documentation hosts" };

function changePart(
  target: ProjectAct & { part: EnvironmentPart; id: string; action: "set" | "removed"; secret?: Secret },
  edit: (now: EnvironmentEntry[]) => EnvironmentEntry[],
): Promise<void> {
  const { projectId, part, id, action, secret } = target;
  const what = { key: "environment", action, entry: `${ENTRY_NAMES[part]} ${id}` } as const;
  return changeSettings({ ...target, what }, async ({ environment: before }) => {
    const { data: environment, error } = environmentSchema.safeParse({ ...before, [part]: edit(before[part] ?? []) });
    if (error) throw new MillwrightError("invalid", error.issues.map(({ message }) => message).join(" "));
    if (secret) await putSecret(secret.key, secret.value);
    await deleteUnusedSecrets(projectId, before, environment);
    return { environment };
  });
}

/** Refuses if someone else has added, changed or removed the entry since the caller saw the environment. */
function setEntry(
  target: EnvironmentEdit,
  part: EnvironmentPart,
  entry: EnvironmentEntry,
  secret?: Secret,
  /** Gives the entry to store, for one that keeps something of the entry that it replaces. */
  complete = (_earlier: EnvironmentEntry | undefined): EnvironmentEntry => entry,
): Promise<void> {
  const { shown, overwrite } = target;
  const [what, id] = [ENTRY_NAMES[part], entryId(entry)];
  function entryIn(entries: EnvironmentEntry[] = []): Record<string, unknown> {
    const found = entries.find((each) => entryId(each) === id);
    return { [what]: typeof found === "string" ? { name: found } : (found ?? null) };
  }
  const edit = {
    what: "the environment",
    schema: z.looseObject({}),
    change: { [what]: { replaced: true } },
    overwrite,
  };
  return changePart({ ...target, part, id, action: "set", secret }, (now) => {
    if (shown) mergeEdit({ ...edit, current: entryIn(now), shown: entryIn(shown[part]), restsOn: [what] });
    const entries = [...now.filter((each) => entryId(each) !== id), complete(now.find((each) => entryId(each) === id))];
    return typeof entry === "string" ? entries.sort() : entries;
  });
}

export function setSecret(options: EnvironmentEdit & { name: string; value: string }): Promise<void> {
  const { name, value, projectId } = options;
  if (!worthHiding(value))
    throw new MillwrightError(
      "invalid",
      "That value is too short or too plain to be redacted. Use a longer one, or put it under `env` in millwright.yml.",
    );
  return setEntry(options, "secrets", name, { key: variableKey(projectId, name), value });
}

export function setRegistry(options: EnvironmentEdit & { registry: PrivateRegistry; password: string }): Promise<void> {
  const { registry, projectId, password } = options;
  return setEntry(options, "registries", registry, { key: passwordKey(projectId, registry), value: password });
}

/** Pins the head of the other project's default branch. Setting it again moves the pin. */
export async function setReference(options: EnvironmentEdit & { name: string; referenceId: string }): Promise<void> {
  const { name, referenceId: projectId } = options;
  if (projectId === options.projectId)
    throw new MillwrightError("invalid", "A project cannot be its own reference. Choose another.");
  const other = await readProject(projectId);
  const { commit } = await awaitJob("read-head", { projectId });
  if (!commit) throw new MillwrightError("invalid", `${other.name} has no commit yet. Choose another project.`);
  return setEntry(options, "references", { name, projectId, origin: other.origin, commit });
}

/** A `credential` that is left out stays as it is, unless the address changes. Null removes it. */
export function setMcpServer(
  options: EnvironmentEdit & { server: McpServer; credential?: string | null },
): Promise<void> {
  const { server, credential, projectId } = options;
  const refuse = (reason: string): never => {
    throw new MillwrightError("invalid", reason);
  };
  if (credential && !server.url)
    refuse(
      "A server with a command runs in the sandbox, where no credential may go. It gets the project's secret variables.",
    );
  const value = server.header ? credential : credential?.replace(/^bearer +/i, "");
  if (value && !worthHiding(value))
    refuse("That credential is too short or too plain to be redacted. Use a longer one.");
  const secret = value ? { key: credentialKey(projectId, server), value } : undefined;
  return setEntry(options, "mcpServers", server, secret, (found) => {
    const earlier = found as McpServer | undefined;
    const keeps = Boolean(credential === undefined && earlier?.hasCredential && server.url);
    if (keeps && earlier?.url !== server.url)
      refuse("The stored credential is only for the old address. Enter it again for the new one, or remove it.");
    if (server.header && !keeps && !value)
      refuse(`There is no credential to send in ${server.header}. Enter one, or leave the header out.`);
    return { ...server, hasCredential: keeps || Boolean(value) || undefined };
  });
}

export function addDocsHost(options: EnvironmentEdit & { host: string }): Promise<void> {
  return setEntry(options, "docsHosts", options.host);
}

export function removeFromEnvironment(options: ProjectAct & { part: EnvironmentPart; id: string }): Promise<void> {
  const { part, id } = options;
  return changePart({ ...options, action: "removed" }, (now) => {
    const rest = now.filter((each) => entryId(each) !== id);
    if (rest.length < now.length) return rest;
    throw new MillwrightError(
      "not-found",
      `"${id}" is not among the project's ${PART_NAMES[part] ?? part}. Check the name.`,
    );
  });
}
