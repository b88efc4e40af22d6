import { type Cost, sumCosts } from "@/server/core/models/cost";
import { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { inProjectsSql } from "@/server/platform/trpc/project-scope";
import type { Period } from "./period";

export type Share = Cost & { name: string; runId?: string; detail?: string };
type Grouping = "day" | "role" | "model" | "provider";
type Cell = Cost & Record<Grouping, string>;
type SpendingSummary = { total: Cost } & Record<Grouping | "run" | "issue", Share[]>;

const TOP = 10;
export const SUMS = Prisma.sql`sum(usd)::float AS usd, sum(tokens) AS tokens, sum("inputTokens") AS "inputTokens", sum("outputTokens") AS "outputTokens", sum(calls)::float AS calls, sum("unpricedCalls")::float AS "unpricedCalls"`;

/** Spending in a period: by day, and the dearest of each other kind. */
export async function readSpending({ days, projectIds }: Period): Promise<SpendingSummary> {
  const rows = Prisma.sql`"Spending" WHERE day >= ${days[0]}::date AND ${inProjectsSql(projectIds)}`;
  const dearest = Prisma.sql`ORDER BY usd DESC, tokens DESC LIMIT ${TOP}`;
  const [cells, top] = await Promise.all([
    prisma().$queryRaw<Cell[]>`
      SELECT to_char(day, 'YYYY-MM-DD') AS day, role, model, provider, ${SUMS} FROM ${rows}
      GROUP BY "Spending".day, role, model, provider`,
    // One pass serves both lists, as a run's sum is that of its issues. A whole run's row has no key.
    // The builder's conversations have no project, and are no runs.
    prisma().$queryRaw<(Cost & { runId: string; title: string; issueKey: string | null })[]>`
      WITH issues AS (SELECT "runId", "issueKey", ${SUMS} FROM ${rows} AND "projectId" <> '' GROUP BY 1, 2)
      SELECT s.*, (SELECT title FROM "Run" WHERE id = s."runId") FROM (
        (SELECT * FROM issues WHERE "issueKey" <> '' ${dearest})
        UNION ALL (SELECT "runId", NULL, ${SUMS} FROM issues GROUP BY 1 ${dearest})
      ) s ORDER BY usd DESC, tokens DESC`,
  ]);
  const run = top.flatMap(({ title, issueKey, ...spent }) => (issueKey ? [] : { ...spent, name: title }));
  const issue = top.flatMap(({ title, issueKey, ...spent }) =>
    issueKey ? { ...spent, name: issueKey, detail: title } : [],
  );
  const shares = (field: Grouping, names = [...new Set(cells.map((cell) => cell[field]))]): Share[] =>
    names.map((name) => ({ name, ...sumCosts(cells.filter((cell) => cell[field] === name)) }));
  const by = (field: Grouping): Share[] => shares(field).sort((a, b) => b.usd - a.usd || b.tokens - a.tokens);
  const day = shares("day", days);
  return { total: sumCosts(cells), day, run, issue, role: by("role"), model: by("model"), provider: by("provider") };
}
