import { namesIn, type RoleAssignments, roleAssignmentsSchema } from "@/server/core/library/role-assignments";
import { prisma } from "@/server/platform/db/prisma";

type ProjectAssignments = { projectId: string; project: string; assignments: RoleAssignments };

export async function readRoleAssignments(projectId: string): Promise<RoleAssignments> {
  const row = await prisma().roleAssignments.findUnique({ where: { projectId } });
  return roleAssignmentsSchema.parse(row?.state ?? {});
}

/** The projects that an agent works on. */
export async function assignmentsWith(name: string): Promise<ProjectAssignments[]> {
  const all = await prisma().$queryRaw<ProjectAssignments[]>`
    SELECT p.id AS "projectId", p.name AS project, c.state AS assignments
    FROM "RoleAssignments" c JOIN "Project" p ON p.id = c."projectId" WHERE NOT p.archived ORDER BY p.name`;
  return all.filter(({ assignments }) => namesIn(assignments).includes(name));
}
