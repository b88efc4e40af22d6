import type { Lesson } from "@/server/core/library/lesson";
import type { Mistake } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { inProjectsSql } from "@/server/platform/trpc/project-scope";

const MAX_LISTED = 500;
const MAX_EVIDENCE = 20;

/** Newest first. */
export async function readLessons(projectId: string): Promise<Lesson[]> {
  const rows = await prisma().lesson.findMany({ where: { projectId }, orderBy: [{ at: "desc" }, { id: "asc" }] });
  return rows.map(({ state }) => state as unknown as Lesson);
}

export interface ListedLesson extends Lesson {
  project: string;
  /** Pieces of work whose prompt held it. */
  uses: number;
  /** Issues in which its mistake was made again after it was approved. */
  recurrences: number;
}

export async function listLessons(filter: {
  projectIds: string[] | null;
  status?: Lesson["status"];
  id?: string;
}): Promise<ListedLesson[]> {
  const rows = await prisma().$queryRaw<(Omit<ListedLesson, keyof Lesson> & { state: Lesson })[]>`
    SELECT state, (SELECT name FROM "Project" WHERE id = l."projectId") AS project,
      (SELECT count(*)::int FROM "LessonUse" WHERE "lessonId" = l.id) AS uses,
      (SELECT count(DISTINCT (m."runId", m."issueKey"))::int FROM "Mistake" m
       WHERE m."projectId" = l."projectId" AND l.id = ANY(m.repeats)) AS recurrences
    FROM "Lesson" l
    WHERE ${inProjectsSql(filter.projectIds)}
      AND status = coalesce(${filter.status ?? null}, status) AND id = coalesce(${filter.id || null}, id)
    ORDER BY at DESC, id LIMIT ${MAX_LISTED}`;
  return rows.map(({ state, ...effect }) => ({ ...state, ...effect }));
}

/** The latest mistakes that a lesson accounts for. */
export function readEvidence({ projectId, id }: { projectId: string; id: string }): Promise<Mistake[]> {
  return prisma().mistake.findMany({
    where: { projectId, lessonIds: { has: id } },
    orderBy: [{ at: "desc" }, { id: "asc" }],
    take: MAX_EVIDENCE,
  });
}
