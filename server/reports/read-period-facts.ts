import { SUMS } from "@/server/analytics/read-spending";
import { DAY_MS, type ReportPeriod } from "@/server/core/report/period";
import type { PeriodFacts } from "@/server/core/report/period-report";
import { MAX_ROWS } from "@/server/core/report/report-parts";
import { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { inProjectsSql } from "@/server/platform/trpc/project-scope";

const MOST_RETRIED = 10;
/** A comparison's runs cost money, but are nobody's brief. */
const TRIALS = Prisma.sql`SELECT json_array_elements(state->'trials')->>'runId' FROM "Comparison"`;

function dayOf(column: string): Prisma.Sql {
  return Prisma.raw(`("${column}" AT TIME ZONE 'UTC')::date::text AS day`);
}

/** Postgres sums the projections, so only totals and the newest runs leave it. */
export async function readPeriodFacts(
  options: ReportPeriod & { projectIds: string[] | null },
): Promise<Omit<PeriodFacts, "project">> {
  const { from, to } = options;
  const visible = inProjectsSql(options.projectIds);
  const [since, until] = [new Date(from), new Date(Date.parse(to) + DAY_MS)];
  const within = (column: string): Prisma.Sql =>
    Prisma.sql`${Prisma.raw(`"${column}"`)} >= ${since} AND ${Prisma.raw(`"${column}"`)} < ${until} AND ${visible}`;
  const runs = Prisma.sql`"Run" WHERE ${within("filedAt")} AND id NOT IN (${TRIALS})`;
  const failed = Prisma.sql`"Failure" WHERE ${within("at")} AND "runId" NOT IN (${TRIALS})`;
  const spent = Prisma.sql`"Spending" WHERE day BETWEEN ${from}::date AND ${to}::date AND ${visible}`;
  const projectName = Prisma.sql`(SELECT name FROM "Project" WHERE id = "projectId")`;
  const database = prisma();
  const [filed, [median], newest, merged, failures, mostRetried, dailySpending, spending] = await Promise.all([
    database.$queryRaw<PeriodFacts["filed"]>`
      SELECT ${dayOf("filedAt")}, status, count(*)::int FROM ${runs} GROUP BY 1, 2`,
    database.$queryRaw<[{ ms: number | null }]>`
      SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY extract(epoch FROM "readyAt" - "filedAt") * 1000) AS ms FROM ${runs}`,
    database.$queryRaw<PeriodFacts["newest"]>`
      SELECT id, title, ${projectName} AS project, status, "filedAt", "issuesMerged", "issuesTotal", "costUsd"
      FROM ${runs} ORDER BY "filedAt" DESC, id LIMIT ${MAX_ROWS}`,
    database.$queryRaw<PeriodFacts["merged"]>`
      SELECT ${dayOf("endedAt")}, count(*)::int FROM "Run" WHERE status = 'merged' AND ${within("endedAt")} GROUP BY 1`,
    database.$queryRaw<PeriodFacts["failures"]>`
      SELECT ${dayOf("at")}, cause, counted, count(*)::int FROM ${failed} GROUP BY 1, 2, 3`,
    database.$queryRaw<PeriodFacts["mostRetried"]>`
      SELECT "runId", "issueKey" AS key, count(*)::int, (SELECT title FROM "Run" WHERE id = "runId") FROM ${failed}
      GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT ${MOST_RETRIED}`,
    database.$queryRaw<PeriodFacts["dailySpending"]>`SELECT day::text, ${SUMS} FROM ${spent} GROUP BY "Spending".day`,
    database.$queryRaw<PeriodFacts["spending"]>`
      SELECT "projectId", ${projectName} AS project, role, model, ${SUMS} FROM ${spent}
      GROUP BY "projectId", role, model`,
  ]);
  return { from, to, filed, medianReadyMs: median.ms, newest, merged, failures, mostRetried, dailySpending, spending };
}
