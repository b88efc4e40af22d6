import { findBudget } from "@/server/core/run/budgets";
import { stoppedIssues } from "@/server/core/run/issues/dependencies";
import type { Issue } from "@/server/core/run/issues/state";
import { issuesInOrder } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { costOf } from "@/server/core/work/meter-state";
import type { IssueSummary, RunHead } from "./live-run";

/** Tokens spent on dropped or stranded issues, on attempts that a conflict undid, and on overtaken reviews. */
function thrownAway(run: Pick<Run, "issues" | "order" | "meter">): number {
  const out = stoppedIssues(run);
  const wasted = ({ contract, block, spending, attempts }: Issue): number => {
    // A blocked issue can still be unblocked, with its work.
    if (out.has(contract.key) && !block) return spending.tokens;
    return attempts.reduce((sum, { failure, tokens }) => sum + (failure?.cause === "conflict" ? tokens : 0), 0);
  };
  return issuesInOrder(run).reduce((sum, issue) => sum + wasted(issue), run.meter.abandoned);
}

export function summariseIssue(issue: Issue, index: number): IssueSummary {
  const { contract, status, block, paused, after, attempts, spending } = issue;
  const { key, title, kind, dependsOn } = contract;
  return {
    key,
    title,
    kind,
    index,
    dependsOn,
    after,
    status: block ? "blocked" : paused ? "paused" : status,
    attempts: attempts.length,
    tokens: spending.tokens,
    costUsd: costOf(spending),
  };
}

export function summariseRun(run: Run): RunHead {
  const { id, projectId, title, branch, filedAt, filedBy, paused, status, meter, signed } = run;
  // One that a person has changed stays listed, so that it can be changed back.
  const keys = new Set([
    "run:tokens",
    "run:usd",
    ...Object.keys({ ...meter.alerts, ...meter.raised, ...meter.lowered }),
  ]);
  const budgets = run.survey ? [...keys].flatMap((key) => findBudget(run, key) ?? []) : [];
  return {
    id,
    projectId,
    title,
    branch,
    filedAt,
    filedBy,
    paused,
    status,
    endedAt: run.ended?.at ?? null,
    signed: signed !== null,
    refusedHosts: [...new Set(run.refusedHosts)].filter((host) => !run.policy.allowedHosts.includes(host)),
    tokens: meter.total.tokens,
    costUsd: costOf(meter.total),
    thrownAway: thrownAway(run),
    budgets: budgets.map(({ budget, name, unit, limit }) => ({ budget, name, unit, limit })),
    criticalPath: (signed && run.plans[signed.version - 1]?.analysis?.schedule.criticalPath) ?? [],
    needs: Object.values(run.inbox),
  };
}
