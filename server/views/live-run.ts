import type { IssueStatus } from "@/server/core/run/issues/state";
import type { Contract } from "@/server/core/run/plan/contract";
import type { Run } from "@/server/core/run/state";
import type { Task } from "@/server/core/run/task";
import type { Budget } from "@/server/core/work/budgets";
import type { Work } from "@/server/platform/db/generated/client";

export type BudgetLimit = Pick<Budget, "budget" | "name" | "unit" | "limit">;

export interface IssueSummary extends Pick<Contract, "key" | "title" | "kind" | "dependsOn"> {
  status: IssueStatus | "blocked" | "paused";
  /** Its place in the plan. */
  index: number;
  after: string[];
  attempts: number;
  tokens: number;
  costUsd: number | null;
}

/** One piece of work, as the tree and the timeline show it. */
export interface RunStep extends Pick<Work, "id" | "key" | "attempt" | "thread" | "model" | "tokens" | "costUsd"> {
  kind: Task["kind"];
  issue: string | null;
  status: "waiting" | "running" | "done" | "stopped" | "failed";
  /** Why it waits, or the start of why it failed. */
  note: string | null;
  requestedAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

export interface RunHead
  extends Pick<
    Run,
    "id" | "projectId" | "title" | "branch" | "status" | "filedAt" | "filedBy" | "paused" | "refusedHosts" | "modelNote"
  > {
  endedAt: number | null;
  signed: boolean;
  /** By a fault, which a retry may get past. */
  halted: boolean;
  tokens: number;
  costUsd: number | null;
  cacheHitRate: number | null;
  thrownAway: number;
  budgets: BudgetLimit[];
  criticalPath: string[];
  needs: Run["inbox"][string][];
}

/** All that a run's page keeps: its size follows the plan, not the log. */
export interface LiveRun {
  seq: number;
  head: RunHead;
  issues: Record<string, IssueSummary>;
  steps: Record<string, RunStep>;
}

export interface PreviewPart {
  type: "prompt" | "text" | "reasoning" | "call" | "result" | "compaction";
  text: string;
  cut: boolean;
  tool?: string;
  callId?: string;
  isError?: boolean;
  /** How many a result has, if any. */
  images?: number;
}

/** A turn of a conversation, cut to what shows before it is opened. */
export interface TurnPreview {
  seq: number;
  at: number;
  thread: string;
  parts: PreviewPart[];
}

export interface RunUpdate {
  /** It accounts for the events after `after`, up to `seq`. */
  after: number;
  seq: number;
  turns: TurnPreview[];
  /** The viewer was so far behind that `turns` is left empty, and conversations must be read afresh. */
  skipped: boolean;
  /** The entries that differ from those last sent on this connection. */
  changes: (Pick<LiveRun, "issues" | "steps"> & { head: RunHead | null }) | null;
}
