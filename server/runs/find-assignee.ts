import { MillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { visibleProjects } from "@/server/core/team/permissions";
import { prisma } from "@/server/platform/db/prisma";

export async function findAssignee({ id, projectId }: { id: string; projectId: string }): Promise<Actor> {
  const user = await prisma().user.findFirst({ where: { id, disabledAt: null } });
  if (user && (visibleProjects(user)?.includes(projectId) ?? true)) return { id, name: user.name };
  throw new MillwrightError("not-found", "That person cannot see this project. Choose someone who can.");
}
