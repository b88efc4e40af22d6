import type { CompactionTurn, PromptTurn, ReplyTurn, ResultTurn, Turn } from "@/server/core/agents/turn";
import type { Effort } from "@/server/core/models/effort";
import type { ModelEndpoint } from "@/server/core/models/endpoint";
import type { TokenUsage } from "@/server/core/models/usage";
import type { Outage } from "@/server/core/work/retry";

export interface ModelAccess extends ModelEndpoint {
  /** Without one, the model thinks as much as it does unasked. */
  effort?: Effort;
  /** Its conversation may stand still for long, as for gates or a person, so its cache should last. */
  mayWait?: boolean;
  contextTokens?: number;
  /** The most that one reply may have. */
  outputTokens?: number;
  /** Puts marks for the secrets into all that the model is sent, and the secrets back into what it answers. */
  secrets?: {
    hide<Request>(request: Request): Promise<Request>;
    restore(parts: ReplyTurn["parts"]): Promise<ReplyTurn["parts"]>;
  };
}

export interface CallReservation {
  id: string;
  /** What is left of the budget, if that is less than was asked for. */
  maxOutputTokens: number;
}

export interface AgentMessage {
  id: string;
  text: string;
  /** From the factory. It helps an agent at work, but is not worth taking up again work that has ended. */
  isNotice?: true;
}

/** All that the loop knows of storage and money. Any method may reject, which ends the loop with that error. */
export interface AgentHost {
  /** The conversation so far, from earlier attempts or before a crash. */
  readonly history: readonly Turn[];
  recordPrompt(turn: PromptTurn): Promise<void>;
  /** `mayHaveWritten` asks for a checkpoint of the workspace in the same transaction. */
  recordResult(turn: ResultTurn, mayHaveWritten: boolean): Promise<void>;
  /** Waits while other calls hold the budget. Null when it is spent. */
  reserve(call: { inputTokens: number; maxOutputTokens: number }): Promise<CallReservation | null>;
  /** `usage` is zeros for a call that was refused, and null for one that the factory cut off. */
  settle(
    reservation: CallReservation,
    usage: TokenUsage | null,
    turn: ReplyTurn | CompactionTurn | null,
  ): Promise<void>;
  /** Messages that the conversation may not hold yet; those whose id it holds are skipped. */
  messages(): AgentMessage[];
  onText(delta: string): void;
}

export type AgentOutcome<Ending> =
  | { kind: "ended"; ending: Ending }
  /** Three replies without a valid ending, no turns left, a refusal, or a loop, which a stronger model may get out of. */
  | { kind: "no-verdict"; reason: string; isLoop?: true }
  | { kind: "budget-spent" }
  /** Calling again after `backOffMs` carries on. */
  | ({ kind: "unavailable"; reason: string } & Outage)
  /** A wrong key, an unknown model or the like, which only a person can mend. */
  | { kind: "refused"; reason: string };
