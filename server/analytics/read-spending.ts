import { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { inProjectsSql } from "@/server/platform/trpc/project-scope";
import type { Period } from "./period";

export interface Spent {
  /** Of the calls whose price is known. */
  usd: number;
  tokens: number;
  calls: number;
  unpricedCalls: number;
}
export type Share = Spent & { name: string; runId?: string; detail?: string };
type Cell = Spent & Record<"day" | "role" | "model" | "provider", string>;

export type Spending = { total: Spent } & Record<"day" | "run" | "issue" | "role" | "model" | "provider", Share[]>;

const TOP = 10;
const SUMS = Prisma.sql`sum(usd)::float AS usd, sum(tokens) AS tokens, sum(calls)::float AS calls, sum("unpricedCalls")::float AS "unpricedCalls"`;

function sum(parts: Spent[]): Spent {
  const of = (field: keyof Spent): number => parts.reduce((total, part) => total + part[field], 0);
  return { usd: of("usd"), tokens: of("tokens"), calls: of("calls"), unpricedCalls: of("unpricedCalls") };
}

/** Spending in a period: by day, and the dearest of each other kind. */
export async function readSpending({ days, projectIds }: Period): Promise<Spending> {
  const rows = Prisma.sql`"Spending" WHERE day >= ${days[0]}::date AND ${inProjectsSql(projectIds)}`;
  const dearest = Prisma.sql`ORDER BY usd DESC, tokens DESC LIMIT ${TOP}`;
  const [cells, run, issue] = await Promise.all([
    prisma().$queryRaw<Cell[]>`
      SELECT to_char(day, 'YYYY-MM-DD') AS day, role, model, provider, ${SUMS} FROM ${rows}
      GROUP BY "Spending".day, role, model, provider`,
    prisma().$queryRaw<Share[]>`
      SELECT s.*, (SELECT title FROM "Run" WHERE id = s."runId") AS name
      FROM (SELECT "runId", ${SUMS} FROM ${rows} GROUP BY "runId" ${dearest}) s ${dearest}`,
    prisma().$queryRaw<Share[]>`
      SELECT s.*, (SELECT title FROM "Run" WHERE id = s."runId") AS detail
      FROM (SELECT "runId", "issueKey" AS name, ${SUMS} FROM ${rows} AND "issueKey" <> '' GROUP BY 1, 2 ${dearest}) s
      ${dearest}`,
  ]);
  const shares = (field: "day" | "role" | "model" | "provider", names: string[]): Share[] =>
    names.map((name) => ({ name, ...sum(cells.filter((cell) => cell[field] === name)) }));
  const by = (field: "role" | "model" | "provider"): Share[] =>
    shares(field, [...new Set(cells.map((cell) => cell[field]))]).sort((a, b) => b.usd - a.usd || b.tokens - a.tokens);
  return {
    total: sum(cells),
    day: shares("day", days),
    run,
    issue,
    role: by("role"),
    model: by("model"),
    provider: by("provider"),
  };
}
