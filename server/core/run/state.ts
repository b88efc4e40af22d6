import type { McpUse } from "@/server/core/outside/shared-servers";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import type { Actor } from "@/server/core/team/actor";
import type { ReducersOf } from "@/server/core/work/decider";
import type { WorkOwner } from "@/server/core/work/state";
import type { Trial } from "../library/comparison";
import type { AmendmentsState } from "./amendments/state";
import type { Finding } from "./findings/state";
import type { IssuesState } from "./issues/state";
import type { PlanState } from "./plan/state";
import type { ShippingState } from "./shipping/state";
import type { Task } from "./task";
import type { TrainState } from "./train/state";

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
    | "cache"
    | "stuck"
    | "paused"
    | "halted"
    | "forge"
    | "merge";
  issue: string | null;
  /** The question, finding, budget, model, work key, plan version or commit that it is about. */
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

export interface Run extends WorkOwner<Task>, PlanState, AmendmentsState, IssuesState, TrainState, ShippingState {
  projectId: string;
  title: string;
  brief: string;
  branch: string;
  filedBy: Actor;
  filedAt: number;
  policy: ProjectSettings;
  /** Sign the first plan in the filer's name, if nothing speaks against it. */
  autoSign: boolean;
  trial?: Trial;
  /** What a person should know of its models as it was filed, such as that one was picked for them. */
  modelNote?: string;
  status: RunStatus;
  paused: boolean;
  /** A fault that only a person can mend, such as a wrong key. */
  halt: string | null;
  ended: { how: "merged" | "cancelled" | "compared"; at: number } | null;
  readyAt: number | null;
  findings: Record<string, Finding>;
  mcpUses?: McpUse[];
  inbox: Record<string, Need & { at: number; assignee: Actor | null }>;
}

export type Reducers<EventData> = ReducersOf<Run, EventData>;
