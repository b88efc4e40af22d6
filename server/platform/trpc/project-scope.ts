import { Prisma } from "@/server/platform/db/generated/client";

/** A filter for the rows of some projects; null is all. */
export function inProjects(projectIds: string[] | null): { projectId?: { in: string[] } } {
  return projectIds ? { projectId: { in: projectIds } } : {};
}

export function inProjectsSql(projectIds: string[] | null): Prisma.Sql {
  return projectIds ? Prisma.sql`"projectId" = ANY(${projectIds})` : Prisma.sql`TRUE`;
}
