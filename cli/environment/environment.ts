import { REGISTRY_KINDS } from "@/server/core/ecosystems/registry-kinds";
import { MillwrightError } from "@/server/core/errors";
import { describeServer, docsHostSchema, type McpServer } from "@/server/core/outside/outside-settings";
import { sharingWarning } from "@/server/core/outside/shared-servers";
import { type PrivateRegistry, registryId } from "@/server/core/settings/environment";
import { shorten } from "@/server/core/text/format";
import { sayOfProject, table } from "../library/output";
import { readStandardInput } from "../read-text-file";

type RepoOption = { repo: string };

const PARTS = {
  secret: "secrets",
  registry: "registries",
  reference: "references",
  mcp: "mcpServers",
  docs: "docsHosts",
} as const;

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
      ...(environment.mcpServers ?? []).map((each) => ["mcp", each.name, describeServer(each)]),
      ...(environment.docsHosts ?? []).map((host) => ["docs", host]),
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

type ServerOptions = RepoOption &
  Pick<McpServer, "url" | "header" | "command" | "install"> & { roles?: string; tools?: string; credential?: boolean };

export async function setMcpServer(name: string, options: ServerOptions): Promise<void> {
  const { repo, roles, tools, credential: isPiped, ...place } = options;
  const credential = isPiped ? await readHidden() : isPiped === false ? null : undefined;
  const listIn = (text?: string): string[] | undefined => text?.match(/[^\s,]+/g) ?? undefined;
  const server = {
    name,
    ...place,
    roles: (listIn(roles?.toLowerCase()) ?? []) as McpServer["roles"],
    tools: listIn(tools),
  };
  return sayOfProject({ repo, add: "unchecked" }, async ({ environments, projects }, projectId) => {
    await environments.setMcpServer.mutate({ projectId, server, credential });
    const { mcpServers = [] } = (await projects.get.query({ projectId })).settings.environment;
    const stored = storedId("mcp", name);
    const next = `Stored ${stored}. See its tools with: millwright environment test-mcp ${stored} --repo REPO`;
    const warning =
      server.roles.length === 0 ? "No agent has it until you give it --roles." : sharingWarning(mcpServers, stored);
    return warning ? `${next}\n${warning}` : next;
  });
}

export function testMcpServer(name: string, { repo }: RepoOption): Promise<void> {
  return sayOfProject({ repo, worker: "answers" }, async ({ environments }, projectId) => {
    const { problem, tools, leftOut } = await environments.testMcpServer.mutate({ projectId, name });
    if (problem) throw new MillwrightError("unavailable", `${name} is unavailable. ${problem}`);
    const rows = [
      ...tools.map(({ original, description }) => [original, shorten(description, 100)]),
      ...leftOut.map(({ original, reason }) => [original, `Left out, because ${reason}.`]),
    ];
    return table(rows) || `${name} answers, but has no tools.`;
  });
}

export function addDocsHost(host: string, { repo }: RepoOption): Promise<void> {
  return sayOfProject({ repo, add: "unchecked" }, async ({ environments }, projectId) => {
    await environments.addDocsHost.mutate({ projectId, host });
    return `Agents may read pages from ${storedId("docs", host)}.`;
  });
}

/** A server's name and a documentation host are stored in one spelling, whichever was typed. */
function storedId(part: keyof typeof PARTS, id: string): string {
  if (part === "docs") return docsHostSchema.safeParse(id).data ?? id;
  return part === "mcp" ? id.trim().toLowerCase() : id;
}

export function remove(part: keyof typeof PARTS | "host", id: string, { repo }: RepoOption): Promise<void> {
  return sayOfProject({ repo }, async ({ environments, projects }, projectId) => {
    if (part === "host") {
      const before = (await projects.get.query({ projectId })).settings.allowedHosts;
      if (!before.includes(id)) throw new MillwrightError("not-found", `${id} is not an allowed host. Check the name.`);
      const shown = { settings: { allowedHosts: [id] } };
      await projects.update.mutate({ projectId, shown, settings: { allowedHosts: [] } });
    } else await environments.remove.mutate({ projectId, part: PARTS[part], id: storedId(part, id) });
    return `Removed ${id}.`;
  });
}
