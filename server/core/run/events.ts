import type { Turn } from "@/server/core/agents/turn";
import type { TokenUsage } from "@/server/core/models/usage";
import type { ProjectSettings } from "@/server/core/settings/project-settings";
import type { Actor } from "@/server/core/team/actor";
import type { BudgetAlert, Reservation } from "@/server/core/work/meter-state";
import type { ChatEventData } from "../chat/chat";
import type { FindingEventData } from "./findings/events";
import type { InboxEventData } from "./inbox/events";
import type { IssueEventData } from "./issues/events";
import type { LibraryEventData } from "./library-state";
import type { PlanEventData } from "./plan/events";
import type { ShippingEventData } from "./shipping/events";
import type { ForgeEventData } from "./shipping/forge-state";
import type { Run, RunStatus, Work } from "./state";
import type { Task } from "./task";
import type { TrainEventData } from "./train/events";

type Empty = Record<never, never>;

/** Each type of event in a run's log, with its data. `by` marks a person's act. */
export interface RunEventData
  extends PlanEventData,
    IssueEventData,
    FindingEventData,
    TrainEventData,
    ShippingEventData,
    InboxEventData,
    ForgeEventData,
    LibraryEventData,
    ChatEventData {
  "run.filed": {
    id: string;
    projectId: string;
    title: string;
    brief: string;
    branch: string;
    policy: ProjectSettings;
    autoSign: boolean;
    trial?: Run["trial"];
    aside?: Run["aside"];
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
  "work.requested": { id: string; task: Task; priority: number };
  "work.started": { key: string; token: string; worker: string };
  "work.delayed": { key: string; reason: string; until: number; fault: boolean };
  "work.stuck": { key: string; reason: string; issue: string | null };
  /** Stuck work that is no longer wanted. */
  "work.forgotten": { key: string };
  "work.retried": { key: string; by: Actor };
  "work.ended": { key: string; outcome: "done" | "stopped"; work: Work };
  "model.reserved": Omit<Reservation, "at">;
  "model.settled": { reservation: Reservation; usage: TokenUsage; usd: number | null; estimated: boolean };
  "budget.alerted": BudgetAlert;
  /** The month has turned, or a model's price may be known now. The meter alerts again if it has cause. */
  "budget.cleared": { budget: string };
  /** This run's own limit, at or above the one in its settings. */
  "budget.raised": { budget: string; limit: number; by: Actor };
  /** This run's own limit, below the one in its settings. */
  "budget.lowered": { budget: string; limit: number; by: Actor };
  /** A secret was taken out of earlier events, so a state that was folded from them must be folded again. */
  "text.purged": Empty;
  /** Changes no state, and is never read to decide. */
  turn: { thread: string; work: string; turn: Turn; agent?: string };
}

export type RunEventType = keyof RunEventData;
export type RunEvent<Type extends RunEventType = RunEventType> = {
  [T in Type]: { type: T; data: RunEventData[T] };
}[Type];
export type LoggedRunEvent = RunEvent & { seq: number; at: number };

/** Changes a run in place. `evolve` hands these a draft, so callers see only new states. */
export type Reducers<Type extends RunEventType> = {
  [T in Type]: (run: Run, data: RunEventData[T], at: number) => void;
};
export type TypesOf<Prefix extends string> = Extract<RunEventType, `${Prefix}.${string}`>;

export function event<Type extends RunEventType>(type: Type, data: RunEventData[Type]): RunEvent {
  return { type, data } as RunEvent;
}
