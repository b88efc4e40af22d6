import { cacheHitRate } from "@/server/core/models/usage";
import { costOf } from "@/server/core/work/meter-state";
import { holdsUpWork } from "./inbox/needs";
import { type Offers, offersFor } from "./inbox/offers";
import { stoppedIssues } from "./issues/dependencies";
import type { Issue } from "./issues/state";
import { issuesInOrder } from "./lookup";
import type { Need, Run } from "./state";

/** What `millwright run --json` prints. */
export interface Outcome {
  runId: string;
  status: "ready" | "needs-human" | "cancelled" | "failed";
  title: string;
  /** The commit that an approval would name. */
  head: string | null;
  /** Into the default branch. */
  merged: boolean;
  branch: string | null;
  pullRequestUrl: string | null;
  issues: { key: string; status: string; attempts: number; reason: string | null }[];
  usage: { inputTokens: number; outputTokens: number; costUsd: number | null };
  /** The share of the input that was read from the cache. Null before the first call. */
  cacheHitRate: number | null;
  /** What waits for a person. */
  needs: (Pick<Need, "kind" | "issue" | "subject" | "title" | "detail"> & Offers)[];
}

const STATUS: Partial<Record<Run["status"], Outcome["status"]>> = {
  ready: "ready",
  merged: "ready",
  "needs-human": "needs-human",
  paused: "needs-human",
  cancelled: "cancelled",
  compared: "cancelled",
  failed: "failed",
};

function reasonFor(run: Run, { contract, status, block }: Issue, stopped: Set<string>): string | null {
  if (status === "merged" || status === "dropped") return null;
  const need = Object.values(run.inbox).find((each) => each.issue === contract.key && holdsUpWork(each));
  const culprit = contract.dependsOn.find((key) => stopped.has(key));
  if (need) return block ? need.detail : `${need.title}. ${need.detail}`.trim();
  return block?.reason ?? (culprit ? `It depends on ${culprit}, which cannot go on.` : null);
}

/** Null while the factory is still at work. */
export function outcomeOf(run: Run): Outcome | null {
  const status = STATUS[run.status];
  return status ? { ...standingOf(run), status } : null;
}

/** Where a run stands, at any moment. */
export function standingOf(run: Run): Omit<Outcome, "status"> & Pick<Run, "status"> {
  const stopped = stoppedIssues(run);
  const started = issuesInOrder(run).map((issue) => ({
    key: issue.contract.key,
    status: issue.block ? "blocked" : issue.status,
    attempts: issue.attempts.length,
    reason: reasonFor(run, issue, stopped),
  }));
  const planned = (run.plans[(run.signed?.version ?? run.plans.length) - 1]?.draft.issues ?? []).map(({ key }) => key);
  const place = (key: string): number => (planned.includes(key) ? planned.indexOf(key) : planned.length);
  const { inputTokens, outputTokens } = run.meter.usage;
  return {
    runId: run.id,
    status: run.status,
    title: run.title,
    head: run.integration?.published ?? null,
    merged: run.status === "merged",
    branch: run.integration?.published ? run.branch : null,
    pullRequestUrl: run.forge.pull?.url ?? null,
    issues: run.signed
      ? started.sort((a, b) => place(a.key) - place(b.key))
      : planned.map((key) => ({ key, status: "planned", attempts: 0, reason: null })),
    usage: { inputTokens, outputTokens, costUsd: costOf(run.meter.total) },
    cacheHitRate: cacheHitRate(run.meter.usage),
    needs: Object.values(run.inbox).map((need) => {
      const { kind, issue, subject, title, detail } = need;
      return { kind, issue, subject, title, detail, ...offersFor(run, need) };
    }),
  };
}
