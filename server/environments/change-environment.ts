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
import type { Actor } from "@/server/core/team/actor";
import { awaitJob } from "@/server/platform/queue/await-job";
import { worthHiding } from "@/server/platform/secrets/held-secrets";
import { putSecret } from "@/server/platform/secrets/store";
import { readProject } from "@/server/projects/read-project";
import { changeSettings } from "@/server/projects/update-project";
import { deleteUnusedSecrets, passwordKey, variableKey } from "./environment-secrets";

interface EnvironmentEdit extends Edit<Environment> {
  actor: Actor;
  projectId: string;
}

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

/** Refuses to set an entry that someone else has added, changed or removed since the caller saw the environment. */
function requireUnchanged(
  { shown, overwrite }: EnvironmentEdit,
  { now, what, find }: { now: Environment; what: string; find(environment: Environment): object | undefined },
): void {
  if (!shown) return;
  const entryIn = (environment: Environment): Record<string, unknown> => ({ [what]: find(environment) ?? null });
  const schema = z.record(z.string(), z.unknown());
  const change = { [what]: { replaced: true } };
  mergeEdit({
    what: "the environment",
    schema,
    current: entryIn(now),
    shown: entryIn(shown),
    change,
    overwrite,
    restsOn: [what],
  });
}

export function setSecret({
  name,
  value,
  ...target
}: EnvironmentEdit & { name: string; value: string }): Promise<void> {
  if (!worthHiding(value))
    throw new MillwrightError(
      "invalid",
      "That value is too short or too plain to be redacted. Use a longer one, or put it under `env` in millwright.yml.",
    );
  const secret = { key: variableKey(target.projectId, name), value };
  const find = ({ secrets }: Environment): object | undefined => (secrets.includes(name) ? { name } : undefined);
  const edit = (now: Environment): Partial<Environment> => {
    requireUnchanged(target, { now, what: "variable", find });
    return { secrets: [...new Set([...now.secrets, name])].sort() };
  };
  return change(target, edit, secret);
}

export function setRegistry(options: EnvironmentEdit & { registry: PrivateRegistry; password: string }): Promise<void> {
  const { registry, projectId, password } = options;
  const isOther = (each: PrivateRegistry): boolean => registryId(each) !== registryId(registry);
  const secret = { key: passwordKey(projectId, registry), value: password };
  const find = ({ registries }: Environment): object | undefined => registries.find((each) => !isOther(each));
  const edit = (now: Environment): Partial<Environment> => {
    requireUnchanged(options, { now, what: "registry", find });
    return { registries: [...now.registries.filter(isOther), registry] };
  };
  return change(options, edit, secret);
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
  const find = ({ references }: Environment): object | undefined => references.find((each) => each.name === name);
  return change(options, (now) => {
    requireUnchanged(options, { now, what: "reference", find });
    return { references: [...now.references.filter((each) => each.name !== name), reference] };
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
