import { z } from "zod";
import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { MillwrightError } from "@/server/core/errors";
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
import { deleteUnusedSecrets, passwordKey, variableKey } from "./environment-secrets";

type EnvironmentEdit = ProjectAct & Edit<Environment>;
type EnvironmentPart = keyof Environment;
type Secret = { key: string; value: string };

/** Each kind of entry, as a refusal names it. */
const ENTRY_NAMES = { secrets: "variable", registries: "registry", references: "reference" };

function changePart(
  target: ProjectAct & { part: EnvironmentPart; secret?: Secret },
  edit: (now: EnvironmentEntry[]) => EnvironmentEntry[],
): Promise<void> {
  const { projectId, part, secret } = target;
  return changeSettings(target, async ({ environment: before }) => {
    const { data: environment, error } = environmentSchema.safeParse({ ...before, [part]: edit(before[part]) });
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
): Promise<void> {
  const { shown, overwrite } = target;
  const [what, id] = [ENTRY_NAMES[part], entryId(entry)];
  function entryIn(entries: EnvironmentEntry[]): Record<string, unknown> {
    const found = entries.find((each) => entryId(each) === id);
    return { [what]: typeof found === "string" ? { name: found } : (found ?? null) };
  }
  const edit = {
    what: "the environment",
    schema: z.looseObject({}),
    change: { [what]: { replaced: true } },
    overwrite,
  };
  return changePart({ ...target, part, secret }, (now) => {
    if (shown) mergeEdit({ ...edit, current: entryIn(now), shown: entryIn(shown[part]), restsOn: [what] });
    const entries = [...now.filter((each) => entryId(each) !== id), entry];
    return part === "secrets" ? entries.sort() : entries;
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

export function removeFromEnvironment(options: ProjectAct & { part: EnvironmentPart; id: string }): Promise<void> {
  const { part, id } = options;
  return changePart(options, (now) => {
    const rest = now.filter((each) => entryId(each) !== id);
    if (rest.length < now.length) return rest;
    throw new MillwrightError("not-found", `"${id}" is not among the project's ${part}. Check the name.`);
  });
}
