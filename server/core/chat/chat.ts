import type { Actor } from "@/server/core/team/actor";
import type { EventOf, WorkEventData } from "../work/events";
import type { WorkOwner } from "../work/state";

export const CHAT_ID_PREFIX = "chat-";

export const CHAT_LIMITS = {
  messageCharacters: 20_000,
  draftCharacters: 50_000,
  messages: 200,
  tokens: 2_000_000,
  usd: 20,
  /** For an agent whose file sets no time limit. */
  runMs: 15 * 60_000,
};

export function isChatId(id: unknown): boolean {
  return typeof id === "string" && id.startsWith(CHAT_ID_PREFIX);
}

/** What the builder asks a person to approve. `number` is the agent's version at that time, or 0 if there was none. */
export type CardProposal = { name: string; number: number } & (
  | { kind: "save"; before: string; text: string; projects: string[] }
  | { kind: "run"; prompt: string; model: string; tools: string[]; image: string | null; timeoutMs: number }
);

export type Card = CardProposal & { id: number };
export type CardDecision = "approved" | "declined" | "stale";

/** What a worker is to do now: get the builder's reply, or run an agent. */
export type ChatStep = { number: number } & (
  | { kind: "reply"; news: string[]; said: string[] }
  | { kind: "run"; card: Extract<Card, { kind: "run" }>; checkpoint: string | null }
);

export interface ChatTask {
  kind: "chat";
  step: number;
}

/** A conversation with the builder. It belongs to one person, and to no project. */
export interface Chat extends WorkOwner<ChatTask> {
  personId: string;
  /** Empty until the first message. */
  title: string;
  model: string | null;
  language: string | null;
  /** Goes up with each reset. */
  context: number;
  messages: number;
  steps: number;
  step: ChatStep | null;
  /** The card that waits for a person. */
  card: Card | null;
  /** What has happened that the builder has not been told. */
  news: string[];
  /** What the person has said that no model was sent. */
  unheard: string[];
}

export interface ChatEventData {
  "chat.started": { id: string; by: Actor };
  "chat.said": { text: string };
  "chat.set": Partial<Pick<Chat, "model" | "language">>;
  "chat.reset": Record<never, never>;
  "chat.replied": { proposal: CardProposal | null };
  "chat.decided": {
    card: number;
    decision: CardDecision;
    action: Card["kind"];
    name: string;
    /** The version that was saved or is to run; otherwise the card's. */
    number: number;
    prompt?: string;
    by: Actor;
  };
  "chat.checkpointed": { commit: string };
  "chat.ran": { answer: string } | { problem: string };
  /** The step ends without a result. No problem means that the person stopped it. */
  "chat.stopped": { problem: string | null };
}

export type ChatEvent = EventOf<ChatEventData & WorkEventData<ChatTask>>;

/** The builder's own turns. Each run of an agent has a thread apart. */
export function builderThread(context: number): string {
  return `builder:${context}`;
}

export function isBuilderThread(thread: string): boolean {
  return thread.startsWith("builder:");
}
