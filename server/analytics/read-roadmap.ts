import type { Run } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { inProjects } from "@/server/platform/trpc/project-scope";

const ENDED = ["merged", "cancelled"];
const MAX_OPEN = 200;
const MAX_ENDED = 20;

export type RoadmapRun = Omit<Run, "state">;

/** A project's open briefs, and those that ended last. */
export async function readRoadmap(projectId: string): Promise<RoadmapRun[]> {
  const omit = { state: true } as const;
  const [open, ended] = await Promise.all([
    prisma().run.findMany({
      where: { projectId, status: { notIn: [...ENDED, "compared"] } },
      omit,
      orderBy: { filedAt: "desc" },
      take: MAX_OPEN,
    }),
    prisma().run.findMany({
      where: { projectId, status: { in: ENDED } },
      omit,
      orderBy: { updatedAt: "desc" },
      take: MAX_ENDED,
    }),
  ]);
  return [...open, ...ended];
}

export async function countRuns(
  projectIds: string[] | null,
): Promise<{ projectId: string; status: string; count: number }[]> {
  const groups = await prisma().run.groupBy({
    by: ["projectId", "status"],
    where: inProjects(projectIds),
    _count: true,
  });
  return groups.map(({ _count, ...group }) => ({ ...group, count: _count }));
}
