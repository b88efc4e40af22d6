import type { Period } from "@/server/analytics/period";
import { prisma } from "@/server/platform/db/prisma";
import { inProjects, inProjectsSql } from "@/server/platform/trpc/project-scope";
import { type ListedLesson, listLessons } from "./read-lessons";

interface Rate {
  decided: number;
  repeated: number;
  /** Null where no finding was decided. */
  rate: number | null;
}

interface Learning extends Rate {
  days: (Rate & { day: string })[];
  categories: { name: string; count: number }[];
  lessons: ListedLesson[];
}

function rateOf(findings: { decided: number; repeated: number }[]): Rate {
  const decided = findings.reduce((sum, each) => sum + each.decided, 0);
  const repeated = findings.reduce((sum, each) => sum + each.repeated, 0);
  return { decided, repeated, rate: decided > 0 ? repeated / decided : null };
}

/** A confirmed finding counts once the scribe has read it, since only then is it known whether it repeats a lesson. */
export async function readLearning({ since, days, projectIds }: Period): Promise<Learning> {
  const [counts, categories, lessons] = await Promise.all([
    prisma().$queryRaw<{ day: string; decided: number; repeated: number }[]>`
      SELECT to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD') AS day, count(*)::int AS decided,
        count(*) FILTER (WHERE repeated)::int AS repeated
      FROM (SELECT f.at, f."projectId", cardinality(m.repeats) > 0 AS repeated
            FROM "Finding" f LEFT JOIN "Mistake" m USING ("runId", id)
            WHERE f.at >= ${since} AND (m.read OR f.status IN ('refuted', 'dismissed'))
              AND (SELECT state->'trial' FROM "Run" WHERE id = f."runId") IS NULL) decided
      WHERE ${inProjectsSql(projectIds)} GROUP BY 1`,
    prisma().mistake.groupBy({
      by: ["category"],
      where: { at: { gte: since }, ...inProjects(projectIds) },
      _count: true,
    }),
    listLessons({ projectIds, status: "approved" }),
  ]);
  return {
    ...rateOf(counts),
    days: days.map((day) => ({ day, ...rateOf(counts.filter((each) => each.day === day)) })),
    categories: categories
      .map(({ category, _count }) => ({ name: category, count: _count }))
      .sort((a, b) => b.count - a.count),
    lessons: lessons
      .filter(({ document }) => !document)
      .sort((a, b) => b.recurrences - a.recurrences || b.uses - a.uses),
  };
}
