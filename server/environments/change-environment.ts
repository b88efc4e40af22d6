import type { Actor } from "@/server/core/actor";
import { type Environment, environmentSchema, type PrivateRegistry, registryId } from "@/server/core/environment";
import { MillwrightError } from "@/server/core/errors";
import type { ProjectSettings } from "@/server/core/project-settings";
import { runErrand } from "@/server/platform/queue/run-errand";
import { worthHiding } from "@/server/platform/secrets/held-secrets";
import { putSecret } from "@/server/platform/secrets/store";
import { readProject } from "@/server/projects/read-project";
import { updateProject } from "@/server/projects/update-project";
import { deleteUnusedSecrets, passwordKey, variableKey } from "./environment-secrets";

interface Target {
  actor: Actor;
  projectId: string;
}

function change(
  { actor, projectId }: Target,
  edit: (now: Environment) => Partial<Environment>,
  secret?: { key: string; value: string },
): Promise<void> {
  async function settings({ environment: before }: ProjectSettings): Promise<object> {
    const { data: environment, error } = environmentSchema.safeParse({ ...before, ...edit(before) });
    if (error) throw new MillwrightError("invalid", error.issues.map(({ message }) => message).join(" "));
    if (secret) await putSecret(secret.key, secret.value);
    await deleteUnusedSecrets(projectId, before, environment);
    return { environment };
  }
  return updateProject({ actor, projectId, settings });
}

export function setSecret({ name, value, ...target }: Target & { name: string; value: string }): Promise<void> {
  if (!worthHiding(value))
    throw new MillwrightError(
      "invalid",
      "That value is too short or too plain to be redacted. Use a longer one, or put it under `env` in millwright.yml.",
    );
  const secret = { key: variableKey(target.projectId, name), value };
  return change(target, ({ secrets }) => ({ secrets: [...new Set([...secrets, name])].sort() }), secret);
}

export function setRegistry(options: Target & { registry: PrivateRegistry; password: string }): Promise<void> {
  const { registry, projectId, password } = options;
  const isOther = (each: PrivateRegistry): boolean => registryId(each) !== registryId(registry);
  const secret = { key: passwordKey(projectId, registry), value: password };
  return change(options, ({ registries }) => ({ registries: [...registries.filter(isOther), registry] }), secret);
}

/** Pins the head of the other project's default branch. Setting it again moves the pin. */
export async function setReference(options: Target & { name: string; referenceId: string }): Promise<void> {
  const { name, referenceId: projectId } = options;
  if (projectId === options.projectId)
    throw new MillwrightError("invalid", "A project cannot be its own reference. Choose another.");
  const other = await readProject(projectId);
  const { commit } = await runErrand("read-head", { projectId });
  if (!commit) throw new MillwrightError("invalid", `${other.name} has no commit yet. Choose another project.`);
  const reference = { name, projectId, origin: other.origin, commit };
  return change(options, ({ references }) => ({
    references: [...references.filter((each) => each.name !== name), reference],
  }));
}

export function removeFromEnvironment(options: Target & { part: keyof Environment; id: string }): Promise<void> {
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
