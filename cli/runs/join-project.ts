import { MillwrightError } from "@/server/core/errors";
import { type ForgeKind, locateForge } from "@/server/core/forge/locate-forge";
import type { Client } from "./client";

/** The project of that origin, added if it is new, and connected to its forge if one is named. */
export async function joinProject(client: Client, origin: string, kind?: ForgeKind): Promise<string> {
  const known = (await client.projects.list.query()).find((project) => project.origin === origin);
  if (!kind) return known?.id ?? (await client.projects.add.mutate({ origin, forRun: true })).projectId;

  locateForge({ kind, origin });
  const variable = `${kind.toUpperCase()}_TOKEN`;
  const token = process.env[variable]?.trim();
  const connected = known?.settings.forge;
  if (connected && connected.kind !== kind)
    throw new MillwrightError("conflict", `The project's forge is ${connected.kind}. Give that, or leave --forge out.`);
  if (known && connected && !token) return known.id;
  if (!token) throw new MillwrightError("invalid", `--forge ${kind} needs a token. Set ${variable}.`);
  const projectId = known?.id ?? (await client.projects.add.mutate({ origin, token, forRun: true })).projectId;
  // It is kept as the command's token, which the next command replaces, and not as the dashboard's.
  if (!known) await client.projects.update.mutate({ projectId, token: null });
  await client.forges.connect.mutate({ projectId, forge: connected ?? { kind }, runToken: token });
  return projectId;
}
