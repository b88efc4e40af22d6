import { Prisma } from "@/server/platform/db/generated/client";
import type { Caller } from "./context";

/** The project that an input names, to which access has been checked, or else all that the caller sees. */
export function askedProjects(caller: Caller, { projectId }: { projectId?: string } = {}): string[] | null {
  return projectId ? [projectId] : caller.projectIds;
}

/** A filter for the rows of some projects; null is all. */
export function inProjects(projectIds: string[] | null): { projectId?: { in: string[] } } {
  return projectIds ? { projectId: { in: projectIds } } : {};
}

export function inProjectsSql(projectIds: string[] | null): Prisma.Sql {
  return projectIds ? Prisma.sql`"projectId" = ANY(${projectIds})` : Prisma.sql`TRUE`;
}
