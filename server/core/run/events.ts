import type { McpUse } from "@/server/core/outside/shared-servers";
import type { Actor } from "@/server/core/team/actor";
import type { EventOf, WorkEventData } from "@/server/core/work/events";
import type { QuestionEventData } from "./amendments/evolve";
import type { FindingEventData } from "./findings/evolve";
import type { HostEventData } from "./inbox/evolve";
import type { IssueEventData } from "./issues/evolve";
import type { AttemptEventData } from "./issues/evolve-attempts";
import type { PlanEventData } from "./plan/evolve";
import type { ShippingEventData } from "./shipping/evolve";
import type { ForgeEventData } from "./shipping/evolve-forge";
import type { Need, Run, RunStatus } from "./state";
import type { Task } from "./task";
import type { TrainEventData } from "./train/evolve";

export interface WholeRunEventData {
  "run.filed": Pick<
    Run,
    "id" | "projectId" | "title" | "brief" | "branch" | "policy" | "autoSign" | "trial" | "modelNote"
  > & {
    by: Actor;
  };
  "run.paused": { by: Actor };
  "run.resumed": { by: Actor };
  "run.cancelled": { by: Actor };
  /** A model has taken up a role on an issue, whose default budget grows by what that may cost. */
  "budget.fitted": { issue: string; part: string; usd: number };
  "run.halted": { reason: string };
  "run.status": { status: RunStatus };
  /** `withdrawn` has the ids of the approvers whose approval no longer counts. */
  "run.policy": { policy: Run["policy"]; withdrawn: string[]; by: Actor };
  /** The signature or approval that follows is the policy's. */
  "autonomy.applied": { act: "sign" | "approve"; autonomy: Run["policy"]["autonomy"] };
  "inbox.opened": Need;
  "inbox.closed": { key: string };
  "inbox.assigned": { key: string; assignee: Actor | null; by: Actor };
  /** `work` is the key of the work whose prompt holds them. */
  "lessons.given": { work: string; ids: string[] };
  "mcp.used": McpUse;
  "trial.ended": Record<never, never>;
}

/** Each type of event in a run's log, with its data. `by` marks a person's act. */
export type RunEventData = WholeRunEventData &
  PlanEventData &
  QuestionEventData &
  IssueEventData &
  AttemptEventData &
  FindingEventData &
  HostEventData &
  TrainEventData &
  ShippingEventData &
  ForgeEventData &
  WorkEventData<Task>;

export type RunEventType = keyof RunEventData;
export type RunEvent = EventOf<RunEventData>;
export type LoggedRunEvent = RunEvent & { seq: number; at: number };

export function event<Type extends RunEventType>(type: Type, data: RunEventData[Type]): RunEvent {
  return { type, data } as RunEvent;
}
