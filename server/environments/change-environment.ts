import { z } from "zod";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
import {
  type Environment,
  environmentSchema,
  type PrivateRegistry,
  registryId,
} from "@/server/core/settings/environment";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import { awaitJob } from "@/server/platform/queue/await-job";
import { worthHiding } from "@/server/platform/secrets/held-secrets";
import { putSecret } from "@/server/platform/secrets/store";
import { readProject } from "@/server/projects/read-project";
import type { ProjectAct } from "@/server/projects/record-project";
import { changeSettings } from "@/server/projects/update-project";
import { deleteUnusedSecrets, passwordKey, variableKey } from "./environment-secrets";

type EnvironmentEdit = ProjectAct & Edit<Environment>;

function change(
  { actor, projectId }: EnvironmentEdit,
  edit: (now: Environment) => Partial<Environment>,
  secret?: { key: string; value: string },
): Promise<void> {
  async function settings({ environment: before }: ProjectSettings): Promise<Partial<ProjectSettings>> {
    const { data: environment, error } = environmentSchema.safeParse({ ...before, ...edit(before) });
    if (error) throw new MillwrightError("invalid", error.issues.map(({ message }) => message).join(" "));
    if (secret) await putSecret(secret.key, secret.value);
    await deleteUnusedSecrets(projectId, before, environment);
    return { environment };
  }
  return changeSettings({ actor, projectId }, settings);
}

interface EntryChange {
  /** The kind of entry, as a refusal names it. */
  what: string;
  find(environment: Environment): object | undefined;
  put(environment: Environment): Partial<Environment>;
  secret?: { key: string; value: string };
}

/** Refuses if someone else has added, changed or removed the entry since the caller saw the environment. */
function setEntry(target: EnvironmentEdit, { what, find, put, secret }: EntryChange): Promise<void> {
  const { shown, overwrite } = target;
  const entryIn = (environment: Environment): Record<string, unknown> => ({ [what]: find(environment) ?? null });
  const replacement = { what: "the environment", schema: z.looseObject({}), change: { [what]: { replaced: true } } };
  function edit(now: Environment): Partial<Environment> {
    if (shown) mergeEdit({ ...replacement, current: entryIn(now), shown: entryIn(shown), overwrite, restsOn: [what] });
    return put(now);
  }
  return change(target, edit, secret);
}

export function setSecret(options: EnvironmentEdit & { name: string; value: string }): Promise<void> {
  const { name, value, projectId } = options;
  if (!worthHiding(value))
    throw new MillwrightError(
      "invalid",
      "That value is too short or too plain to be redacted. Use a longer one, or put it under `env` in millwright.yml.",
    );
  return setEntry(options, {
    what: "variable",
    find: ({ secrets }) => (secrets.includes(name) ? { name } : undefined),
    put: ({ secrets }) => ({ secrets: [...new Set([...secrets, name])].sort() }),
    secret: { key: variableKey(projectId, name), value },
  });
}

export function setRegistry(options: EnvironmentEdit & { registry: PrivateRegistry; password: string }): Promise<void> {
  const { registry, projectId, password } = options;
  const isOther = (each: PrivateRegistry): boolean => registryId(each) !== registryId(registry);
  return setEntry(options, {
    what: "registry",
    find: ({ registries }) => registries.find((each) => !isOther(each)),
    put: ({ registries }) => ({ registries: [...registries.filter(isOther), registry] }),
    secret: { key: passwordKey(projectId, registry), value: password },
  });
}

/** Pins the head of the other project's default branch. Setting it again moves the pin. */
export async function setReference(options: EnvironmentEdit & { name: string; referenceId: string }): Promise<void> {
  const { name, referenceId: projectId } = options;
  if (projectId === options.projectId)
    throw new MillwrightError("invalid", "A project cannot be its own reference. Choose another.");
  const other = await readProject(projectId);
  const { commit } = await awaitJob("read-head", { projectId });
  if (!commit) throw new MillwrightError("invalid", `${other.name} has no commit yet. Choose another project.`);
  const reference = { name, projectId, origin: other.origin, commit };
  return setEntry(options, {
    what: "reference",
    find: ({ references }) => references.find((each) => each.name === name),
    put: ({ references }) => ({ references: [...references.filter((each) => each.name !== name), reference] }),
  });
}

export function removeFromEnvironment(
  options: EnvironmentEdit & { part: keyof Environment; id: string },
): Promise<void> {
  const { part, id } = options;
  return change(options, (now) => {
    const rest = {
      secrets: now.secrets.filter((name) => name !== id),
      registries: now.registries.filter((each) => registryId(each) !== id),
      references: now.references.filter(({ name }) => name !== id),
    }[part];
    if (rest.length < now[part].length) return { [part]: rest };
    throw new MillwrightError("not-found", `"${id}" is not among the project's ${part}. Check the name.`);
  });
}
