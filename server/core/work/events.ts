import type { Turn } from "@/server/core/agents/turn";
import type { TokenUsage } from "@/server/core/models/usage";
import type { Actor } from "@/server/core/team/actor";
import type { BudgetAlert, CacheNotice, Reservation } from "./meter-state";
import type { Work } from "./state";

/** The types of event that every decider's log has, with their data. */
export interface WorkEventData<Task> {
  "work.requested": { id: string; task: Task; priority: number };
  "work.started": { key: string; token: string; worker: string };
  "work.delayed": { key: string; reason: string; until: number; fault: boolean };
  "work.stuck": { key: string; reason: string; issue: string | null };
  /** Stuck work that is no longer wanted. */
  "work.forgotten": { key: string };
  "work.retried": { key: string; by: Actor };
  /** `abandoned` says that what the work has spent is of no use any more. */
  "work.ended": { key: string; outcome: "done" | "stopped"; work: Work<Task>; abandoned?: boolean };
  "model.reserved": Omit<Reservation, "at">;
  "model.settled": { reservation: Reservation; usage: TokenUsage; usd: number | null; estimated: boolean };
  "budget.alerted": BudgetAlert;
  /** The month has turned, or a model's price may be known now. The meter alerts again if it has cause. */
  "budget.cleared": { budget: string };
  /** The owner's own limit, at or above the one in its settings. */
  "budget.raised": { budget: string; limit: number; by: Actor };
  /** The owner's own limit, below the one in its settings. */
  "budget.lowered": { budget: string; limit: number; by: Actor };
  "cache.missed": CacheNotice;
  "cache.dismissed": { model: string; by: Actor };
  /** A secret was taken out of earlier events, so a state that was folded from them must be folded again. */
  "text.purged": Record<never, never>;
  /** One turn of an agent's conversation. It changes no state, and is never read to decide. */
  turn: { thread: string; work: string; turn: Turn; agent?: string };
}

/** The union of the events in a table of types and their data. */
export type EventOf<Data> = { [Type in keyof Data]: { type: Type; data: Data[Type] } }[keyof Data];

/** Without a `Task` it fits the log of any decider. */
export type WorkEvent<Task = never> = EventOf<WorkEventData<Task>>;
