import { MillwrightError } from "@/server/core/errors";
import type { Comparison } from "@/server/core/library/comparison";
import { type Score, scoreTrials, shortfall } from "@/server/core/library/score-trials";
import type { Run } from "@/server/core/run/state";
import { prisma } from "@/server/platform/db/prisma";
import { inProjects } from "@/server/platform/trpc/project-scope";
import { readRun } from "@/server/runs/read-run";

const MAX_LISTED = 100;

export interface ComparisonTable extends Pick<Comparison, "id" | "projectId" | "by" | "at"> {
  variants: (Score & { name: string })[];
  trials: (Score & { runId: string; source: string; title: string; variant: string; problem: string | null })[];
}

export async function listComparisons(projectIds: string[] | null): Promise<Comparison[]> {
  const rows = await prisma().comparison.findMany({
    where: inProjects(projectIds),
    orderBy: { at: "desc" },
    take: MAX_LISTED,
  });
  return rows.map(({ state }) => state as unknown as Comparison);
}

export async function readComparison(id: string, projectIds: string[] | null): Promise<ComparisonTable> {
  const row = await prisma().comparison.findFirst({ where: { id, ...inProjects(projectIds) } });
  if (!row) throw new MillwrightError("not-found", `There is no comparison "${id}".`);
  const { variants, trials, ...head } = row.state as unknown as Comparison;
  // A crash while the trials were being filed leaves the rest without a run.
  const filed = await prisma().run.findMany({
    where: { id: { in: trials.map(({ runId }) => runId) } },
    select: { id: true },
  });
  const tried = await Promise.all(
    trials
      .filter(({ runId }) => filed.some((run) => run.id === runId))
      .map(async (trial) => ({ ...trial, run: await readRun(trial.runId) })),
  );
  const runsOf = (variant: number): Run[] => tried.filter((each) => each.variant === variant).map(({ run }) => run);
  const now = Date.now();
  return {
    ...head,
    variants: variants.map(({ name }, index) => ({ name, ...scoreTrials(runsOf(index), now) })),
    trials: tried.map(({ run, ...trial }) => ({
      ...trial,
      ...scoreTrials([run], now),
      variant: run.trial?.name ?? "",
      problem: run.ended ? shortfall(run) : null,
    })),
  };
}

/** A project's latest runs that have a signed plan. */
export function listSignedRuns(
  projectId: string,
): Promise<{ id: string; title: string; filedAt: Date; issuesTotal: number }[]> {
  return prisma().$queryRaw`
    SELECT id, title, "filedAt", "issuesTotal" FROM "Run"
    WHERE "projectId" = ${projectId} AND state->>'signed' IS NOT NULL AND state->'trial' IS NULL
    ORDER BY "filedAt" DESC LIMIT ${MAX_LISTED}`;
}
