import { type Agent, parseAgentFile } from "@/server/core/agents/agent-file";
import { MillwrightError } from "@/server/core/errors";
import { BUILT_IN, isBuiltIn } from "@/server/core/library/roles";
import { prisma } from "@/server/platform/db/prisma";
import { readPackageFile } from "@/server/platform/paths";

/** Without a number, the current version. An archived agent has none, but its numbered versions stay. */
export type AgentRef = { name: string; number?: number };

interface AgentVersion {
  name: string;
  /** From 1; a built-in agent has only 0. */
  number: number;
  version: string;
  text: string;
  builtIn: boolean;
  agent: Agent;
  restores: number | null;
  byName: string | null;
  at: Date | null;
}

function parsed(row: Omit<AgentVersion, "agent" | "builtIn" | "version">): AgentVersion {
  const agent = parseAgentFile({ text: row.text, file: row.name });
  return { ...row, agent, version: agent.version, builtIn: row.number === 0 };
}

function builtIn(name: string): AgentVersion {
  const text = readPackageFile("agents", name, "AGENT.md");
  return parsed({ name, number: 0, text, restores: null, byName: null, at: null });
}

function noSuchAgent({ name, number }: AgentRef): MillwrightError {
  const thing = number === undefined ? `no agent "${name}"` : `no version ${number} of an agent "${name}"`;
  return new MillwrightError(
    "not-found",
    `There is ${thing}. The Agents page and \`millwright agent list\` have them.`,
  );
}

export async function findAgent({ name, number }: AgentRef): Promise<AgentVersion | null> {
  if (isBuiltIn(name)) return number ? null : builtIn(name);
  const wanted = number ?? (await prisma().agent.findFirst({ where: { name, archived: false } }))?.number;
  const row = wanted ? await prisma().agentVersion.findFirst({ where: { name, number: wanted } }) : null;
  return row && parsed(row);
}

export async function readAgent(which: AgentRef): Promise<AgentVersion> {
  const found = await findAgent(which);
  if (!found) throw noSuchAgent(which);
  return found;
}

/** The current version of each, custom ones first. */
export async function listAgents(): Promise<AgentVersion[]> {
  const rows = await prisma().$queryRaw<AgentVersion[]>`
    SELECT v.* FROM "Agent" a JOIN "AgentVersion" v USING (name, number) WHERE NOT a.archived ORDER BY name`;
  return [...rows.map(parsed), ...BUILT_IN.map(builtIn)];
}

/** Newest first. */
export async function listVersions(name: string): Promise<{ versions: AgentVersion[]; archived: boolean }> {
  if (isBuiltIn(name)) return { versions: [builtIn(name)], archived: false };
  const [agent, rows] = await Promise.all([
    prisma().agent.findUnique({ where: { name } }),
    prisma().agentVersion.findMany({ where: { name }, orderBy: { number: "desc" }, take: 100 }),
  ]);
  if (!agent) throw noSuchAgent({ name });
  return { versions: rows.map(parsed), archived: agent.archived };
}
