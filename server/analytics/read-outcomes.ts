import { prisma } from "@/server/platform/db/prisma";
import { inProjects, inProjectsSql } from "@/server/platform/trpc/project-scope";
import type { Period } from "./period";

interface Runs {
  filed: number;
  merged: number;
  /** Medians, from filing; null without a run that got there. */
  readyMs: number | null;
  mergeMs: number | null;
}

interface Outcomes {
  runs: Runs;
  /** `firstPass` merged without an attempt that failed through the coder's fault. */
  issues: { merged: number; firstPass: number };
  failures: { name: string; count: number }[];
  findings: { name: string; count: number }[];
}

/** How the runs filed in a period went, and what went wrong in it. */
export async function readOutcomes({ since, projectIds }: Period): Promise<Outcomes> {
  const recent = { at: { gte: since }, ...inProjects(projectIds) };
  const [[runs], issues, failures, findings] = await Promise.all([
    prisma().$queryRaw<[Runs]>`
      SELECT count(*)::int AS filed, count(*) FILTER (WHERE status = 'merged')::int AS merged,
        percentile_cont(0.5) WITHIN GROUP (ORDER BY extract(epoch FROM "readyAt" - "filedAt") * 1000) AS "readyMs",
        percentile_cont(0.5) WITHIN GROUP (ORDER BY extract(epoch FROM "endedAt" - "filedAt") * 1000)
          FILTER (WHERE status = 'merged') AS "mergeMs"
      FROM "Run" WHERE "filedAt" >= ${since} AND ${inProjectsSql(projectIds)}`,
    prisma().issue.groupBy({
      by: ["failures"],
      where: { status: "merged", filedAt: { gte: since }, ...inProjects(projectIds) },
      _count: true,
    }),
    prisma().failure.groupBy({ by: ["cause"], where: recent, _count: true }),
    prisma().finding.groupBy({
      by: ["severity"],
      where: { ...recent, status: { notIn: ["refuted", "dismissed"] } },
      _count: true,
      orderBy: { severity: "asc" },
    }),
  ]);
  return {
    runs,
    issues: {
      merged: issues.reduce((total, group) => total + group._count, 0),
      firstPass: issues.find((group) => group.failures === 0)?._count ?? 0,
    },
    failures: failures.map(({ cause, _count }) => ({ name: cause, count: _count })).sort((a, b) => b.count - a.count),
    findings: findings.map(({ severity, _count }) => ({ name: severity, count: _count })),
  };
}
