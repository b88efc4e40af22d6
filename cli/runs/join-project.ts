import { MillwrightError } from "@/server/core/errors";
import { type ForgeKind, locateForge } from "@/server/core/forge/locate-forge";
import { parseOrigin } from "@/server/core/settings/origin";
import { resolveOrigin } from "@/workers/git/resolve-origin";
import { type Client, isRemote } from "./client";

/** The project of that origin, added if it is new, and connected to its forge if one is named. */
export async function joinProject(client: Client, origin: string, kind?: ForgeKind): Promise<string> {
  const known = (await client.projects.list.query()).find((project) => project.origin === origin);
  if (!kind) return known?.id ?? (await client.projects.add.mutate({ origin, forRun: true })).projectId;

  locateForge({ kind, origin });
  const variable = `${kind.toUpperCase()}_TOKEN`;
  const token = process.env[variable]?.trim();
  const isConnected = (forge?: { kind: ForgeKind } | null): boolean => {
    if (!forge || forge.kind === kind) return Boolean(forge);
    throw new MillwrightError("conflict", `The project's forge is ${forge.kind}. Give that, or leave --forge out.`);
  };
  if (known && isConnected(known.settings.forge) && !token) return known.id;
  if (!token) throw new MillwrightError("invalid", `--forge ${kind} needs a token. Set ${variable}.`);
  // It is kept as the command's token, which the next command replaces, and not as the dashboard's.
  const projectId =
    known?.id ?? (await client.projects.add.mutate({ origin, token, forRun: true, keepCredentials: false })).projectId;
  // The server may have known the origin under another spelling.
  const { forge } = (await client.projects.get.query({ projectId })).settings;
  const shown = isConnected(forge) ? { kind } : undefined;
  await client.forges.connect.mutate({ projectId, forge: { kind }, shown, runToken: token });
  return projectId;
}

/** The origin that `--repo` names. A path is this machine's only where the instance is too. */
export function originOf(repo: string): string {
  return (isRemote() ? parseOrigin(repo) : resolveOrigin(repo)).origin;
}
