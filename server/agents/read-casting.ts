import { type Casting, castingSchema, namesIn } from "@/server/core/library/casting";
import { prisma } from "@/server/platform/db/prisma";

export async function readCasting(projectId: string): Promise<Casting> {
  return castingSchema.parse((await prisma().casting.findUnique({ where: { projectId } }))?.state ?? {});
}

/** The projects that an agent works on. */
export async function castingsWith(name: string): Promise<{ projectId: string; project: string; casting: Casting }[]> {
  const all = await prisma().$queryRaw<{ projectId: string; project: string; casting: Casting }[]>`
    SELECT p.id AS "projectId", p.name AS project, c.state AS casting
    FROM "Casting" c JOIN "Project" p ON p.id = c."projectId" WHERE NOT p.archived ORDER BY p.name`;
  return all.filter(({ casting }) => namesIn(casting).includes(name));
}
