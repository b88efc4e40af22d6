import { namesIn, type RoleAssignments, roleAssignmentsSchema } from "@/server/core/library/role-assignments";
import { prisma } from "@/server/platform/db/prisma";

export async function readRoleAssignments(projectId: string): Promise<RoleAssignments> {
  return roleAssignmentsSchema.parse(
    (await prisma().roleAssignments.findUnique({ where: { projectId } }))?.state ?? {},
  );
}

/** The projects that an agent works on. */
export async function assignmentsWith(
  name: string,
): Promise<{ projectId: string; project: string; assignments: RoleAssignments }[]> {
  const all = await prisma().$queryRaw<{ projectId: string; project: string; assignments: RoleAssignments }[]>`
    SELECT p.id AS "projectId", p.name AS project, c.state AS assignments
    FROM "RoleAssignments" c JOIN "Project" p ON p.id = c."projectId" WHERE NOT p.archived ORDER BY p.name`;
  return all.filter(({ assignments }) => namesIn(assignments).includes(name));
}
