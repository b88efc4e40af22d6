import type { Prisma, Run } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { inProjects } from "@/server/platform/trpc/project-scope";

const ENDED = ["merged", "cancelled"];
const MAX_OPEN = 200;
const MAX_ENDED = 20;

export type RoadmapRun = Omit<Run, "state">;

/** A project's open briefs, and those that ended last. */
export async function readRoadmap(projectId: string): Promise<RoadmapRun[]> {
  const latest = (status: Prisma.StringFilter, by: "filedAt" | "updatedAt", take: number): Promise<RoadmapRun[]> =>
    prisma().run.findMany({ where: { projectId, status }, omit: { state: true }, orderBy: { [by]: "desc" }, take });
  const [open, ended] = await Promise.all([
    latest({ notIn: [...ENDED, "compared"] }, "filedAt", MAX_OPEN),
    latest({ in: ENDED }, "updatedAt", MAX_ENDED),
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
