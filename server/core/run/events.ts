import type { ProjectSettings } from "@/server/core/settings/project-settings";
import type { Actor } from "@/server/core/team/actor";
import type { ReducersOf } from "@/server/core/work/decider";
import type { EventOf, WorkEventData } from "@/server/core/work/events";
import type { FindingEventData } from "./findings/events";
import type { IssueEventData } from "./issues/events";
import type { AdviserNote } from "./issues/state";
import type { PlanEventData } from "./plan/events";
import type { ShippingEventData } from "./shipping/events";
import type { ForgeEventData } from "./shipping/forge-state";
import type { Need, Run, RunStatus } from "./state";
import type { Task } from "./task";
import type { TrainEventData } from "./train/events";

/** Each type of event in a run's log, with its data. `by` marks a person's act. */
export interface RunEventData
  extends PlanEventData,
    IssueEventData,
    FindingEventData,
    TrainEventData,
    ShippingEventData,
    ForgeEventData,
    WorkEventData<Task> {
  "run.filed": {
    id: string;
    projectId: string;
    title: string;
    brief: string;
    branch: string;
    policy: ProjectSettings;
    autoSign: boolean;
    trial?: Run["trial"];
    by: Actor;
  };
  "run.paused": { by: Actor };
  "run.resumed": { by: Actor };
  "run.cancelled": { by: Actor };
  "run.halted": { reason: string };
  "run.status": { status: RunStatus };
  /** `withdrawn` has the ids of the approvers whose approval no longer counts. */
  "run.policy": { policy: ProjectSettings; withdrawn: string[]; by: Actor };
  /** The signature or approval that follows is the policy's. */
  "autonomy.applied": { act: "sign" | "approve"; autonomy: ProjectSettings["autonomy"] };
  "inbox.opened": Need;
  "inbox.closed": { key: string };
  "inbox.assigned": { key: string; assignee: Actor | null; by: Actor };
  "notes.written": { issue: string; note: AdviserNote };
  /** `work` is the key of the work whose prompt holds them. */
  "lessons.given": { work: string; ids: string[] };
  "trial.ended": Record<never, never>;
}

export type RunEventType = keyof RunEventData;
export type RunEvent<Type extends RunEventType = RunEventType> = EventOf<Pick<RunEventData, Type>>;
export type LoggedRunEvent = RunEvent & { seq: number; at: number };

export type Reducers<Type extends RunEventType> = ReducersOf<Run, Pick<RunEventData, Type>>;
export type TypesOf<Prefix extends string> = Extract<RunEventType, `${Prefix}.${string}`>;

export function event<Type extends RunEventType>(type: Type, data: RunEventData[Type]): RunEvent {
  return { type, data } as RunEvent;
}
