import { MillwrightError } from "@/server/core/errors";
import type { LibraryEvent } from "@/server/core/library/events";
import { namesIn, roleAssignmentsSchema, withAgentRenamed } from "@/server/core/library/role-assignments";
import type { Actor } from "@/server/core/team/actor";
import { prisma } from "@/server/platform/db/prisma";

/** The events that move an agent, with its versions and its parts in projects, to a name that no other agent has. */
export async function renameAgent(names: { from: string; name: string; by: Actor }): Promise<LibraryEvent[]> {
  const { from, name, by } = names;
  const [holder, own, others, assigned] = await Promise.all([
    prisma().agent.findUnique({ where: { name } }),
    prisma().agentVersion.findMany({ where: { name: from }, orderBy: { number: "asc" } }),
    prisma().agentVersion.findMany({ where: { name }, select: { number: true, version: true } }),
    prisma().roleAssignments.findMany(),
  ]);
  if (own.length === 0) throw new MillwrightError("not-found", `There is no agent "${from}" to rename.`);
  // An agent may go back to a name that it had before.
  const wasOwn = holder?.archived && others.every(({ number, version }) => own[number - 1]?.version === version);
  if (holder && !wasOwn) throw nameTaken(holder);
  const versions = own.map(({ name: _, at, ...version }) => ({ ...version, at: at.getTime() }));
  const reassign = assigned.flatMap(({ projectId, state }): LibraryEvent[] => {
    const before = roleAssignmentsSchema.parse(state);
    if (!namesIn(before).includes(from)) return [];
    return [{ type: "agents.assigned", data: { projectId, assignments: withAgentRenamed(before, from, name), by } }];
  });
  return [{ type: "agent.renamed", data: { from, name, versions, by } }, ...reassign];
}

export function nameTaken({ name, archived }: { name: string; archived: boolean }): MillwrightError {
  const fix = archived ? `bring that one back at /agents/${name}` : "edit that one";
  return new MillwrightError(
    "conflict",
    `The name ${name} is taken: there is already ${archived ? "an archived" : "an"} agent of that name. Choose another name, or ${fix}.`,
  );
}
