import type { ProjectSettings } from "@/server/core/settings/project-settings";
import type { Actor } from "@/server/core/team/actor";
import type { Meter, Spending } from "@/server/core/work/meter-state";
import type { Chat } from "../chat/chat";
import type { Trial } from "../library/comparison";
import type { FindingsState } from "./findings/state";
import type { IssuesState } from "./issues/state";
import type { Aside } from "./library-state";
import type { PlanState } from "./plan/state";
import type { ShippingState } from "./shipping/state";
import type { Task } from "./task";
import type { TrainState } from "./train/state";

export interface Work {
  id: string;
  task: Task;
  priority: number;
  requestedAt: number;
  startedAt: number | null;
  lease: { token: string; worker: string; at: number } | null;
  /** Faults in a row, with the latest one's reason and the time of the next try. */
  delay: { faults: number; reason: string; until: number } | null;
  model: string | null;
  spending: Spending;
}

export interface Need {
  /** Unique in the run. */
  key: string;
  kind:
    | "sign"
    | "question"
    | "blocked"
    | "finding"
    | "waivers"
    | "budget"
    | "alarm"
    | "stuck"
    | "paused"
    | "halted"
    | "forge"
    | "merge";
  issue: string | null;
  /** The finding, budget, work key, plan version or commit that it is about. */
  subject: string | null;
  title: string;
  detail: string;
}

export type RunStatus =
  | "planning"
  | "building"
  | "paused"
  | "needs-human"
  | "ready"
  | "merging"
  | "merged"
  | "cancelled"
  | "failed"
  | "compared";

export interface Run extends PlanState, IssuesState, FindingsState, TrainState, ShippingState {
  id: string;
  projectId: string;
  title: string;
  brief: string;
  branch: string;
  filedBy: Actor;
  filedAt: number;
  updatedAt: number;
  policy: ProjectSettings;
  /** Sign the first plan in the filer's name, if nothing speaks against it. */
  autoSign: boolean;
  trial?: Trial;
  aside?: Aside;
  chat?: Chat;
  status: RunStatus;
  paused: boolean;
  /** A fault that only a person can mend, such as a wrong key. */
  halt: string | null;
  ended: { how: "merged" | "cancelled" | "compared"; at: number } | null;
  readyAt: number | null;

  /** Open work, by its task's key. */
  work: Record<string, Work>;
  workCount: number;
  /** Tasks whose agent gave no verdict, by key. `retries` counts how often a person sent each on. */
  stuck: Record<string, { reason: string; issue: string | null }>;
  retries: Record<string, number>;
  meter: Meter;
  inbox: Record<string, Need & { at: number; assignee: Actor | null }>;
}
