import { REGISTRY_KINDS } from "@/server/core/ecosystems/registry-kinds";
import { MillwrightError } from "@/server/core/errors";
import { type PrivateRegistry, registryId } from "@/server/core/settings/environment";
import { sayOfProject, table } from "../library/output";
import { readStandardInput } from "../read-text-file";

type RepoOption = { repo: string };

const PARTS = { secret: "secrets", registry: "registries", reference: "references" } as const;

/** Not from an argument or a terminal, where it would be left on show. */
function readHidden(): Promise<string> {
  if (!process.stdin.isTTY) return readStandardInput();
  throw new MillwrightError("invalid", 'Pipe the value in, as in: printf %s "$VALUE" | millwright environment ...');
}

function detailOf({ kind, url }: PrivateRegistry): string {
  return REGISTRY_KINDS[kind].hasScopes ? url : kind;
}

export function list({ repo }: RepoOption): Promise<void> {
  return sayOfProject({ repo }, async ({ projects }, projectId) => {
    const { environment, allowedHosts } = (await projects.get.query({ projectId })).settings;
    const rows = [
      ...environment.secrets.map((name) => ["secret", name]),
      ...environment.registries.map((each) => ["registry", registryId(each), detailOf(each)]),
      ...environment.references.map(({ name, origin, commit }) => ["reference", name, `${origin} at ${commit}`]),
      ...allowedHosts.map((host) => ["host", host]),
    ];
    return table(rows) || "The project's sandboxes are given nothing.";
  });
}

export async function setSecret(name: string, { repo }: RepoOption): Promise<void> {
  const value = await readHidden();
  return sayOfProject({ repo, add: "unchecked" }, async ({ environments }, projectId) => {
    await environments.setSecret.mutate({ projectId, name, value });
    return `Stored ${name}.`;
  });
}

export async function setRegistry(repo: string, registry: PrivateRegistry): Promise<void> {
  const password = await readHidden();
  return sayOfProject({ repo, add: "unchecked" }, async ({ environments }, projectId) => {
    await environments.setRegistry.mutate({ projectId, registry, password });
    return "Stored the registry.";
  });
}

export function setReference(name: string, project: string, { repo }: RepoOption): Promise<void> {
  return sayOfProject({ repo, add: "unchecked" }, async ({ environments, projects }, projectId) => {
    const [found, another] = (await projects.list.query()).filter((each) => [each.name, each.origin].includes(project));
    if (another) throw new MillwrightError("invalid", `Several projects are named "${project}". Give its origin.`);
    if (!found) throw new MillwrightError("not-found", `There is no project "${project}". Add it first.`);
    await environments.setReference.mutate({ projectId, name, referenceId: found.id });
    return `Sandboxes have ${found.name} at /reference/${name}.`;
  });
}

export function allowHost(host: string, { repo }: RepoOption): Promise<void> {
  return sayOfProject({ repo, add: "unchecked" }, async ({ projects }, projectId) => {
    const shown = { settings: { allowedHosts: [] } };
    await projects.update.mutate({ projectId, shown, settings: { allowedHosts: [host] } });
    return `Set-up may reach ${host}.`;
  });
}

export function remove(part: keyof typeof PARTS | "host", id: string, { repo }: RepoOption): Promise<void> {
  return sayOfProject({ repo }, async ({ environments, projects }, projectId) => {
    if (part === "host") {
      const before = (await projects.get.query({ projectId })).settings.allowedHosts;
      if (!before.includes(id)) throw new MillwrightError("not-found", `${id} is not an allowed host. Check the name.`);
      const shown = { settings: { allowedHosts: [id] } };
      await projects.update.mutate({ projectId, shown, settings: { allowedHosts: [] } });
    } else await environments.remove.mutate({ projectId, part: PARTS[part], id });
    return `Removed ${id}.`;
  });
}
