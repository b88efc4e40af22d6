import type { Actor } from "@/server/core/team/actor";

const ID_PREFIX = "chat-";

export const CHAT_LIMITS = {
  messageCharacters: 20_000,
  draftCharacters: 50_000,
  messages: 200,
  tokens: 2_000_000,
  usd: 20,
  /** For an agent whose file sets no time limit. */
  runMs: 15 * 60_000,
};

export function chatIdOf(random: string): string {
  return ID_PREFIX + random;
}

export function isChatId(id: unknown): boolean {
  return typeof id === "string" && id.startsWith(ID_PREFIX);
}

/** What the builder asks a person's leave for. `number` is the agent's version at that time, or 0 if there was none. */
export type Proposal = { name: string; number: number } & (
  | { kind: "save"; before: string; text: string; projects: string[] }
  | { kind: "run"; prompt: string; model: string; tools: string[]; image: string | null; timeoutMs: number }
);

export type Card = Proposal & { id: number };
export type RunCard = Extract<Card, { kind: "run" }>;
export type Decision = "approved" | "declined" | "stale";

/** What a worker is to do now: get the builder's reply, or run an agent. */
export type Step = { number: number } & (
  | { kind: "reply"; news: string[]; said: string[] }
  | { kind: "run"; card: RunCard; checkpoint: string | null }
);

/**
 * A conversation with the builder. Its log has the shape of a run's, so its work is leased, resumed and metered as all
 * work is. It belongs to no project.
 */
export interface Chat {
  model: string | null;
  language: string | null;
  /** Goes up with each reset. */
  context: number;
  messages: number;
  steps: number;
  step: Step | null;
  /** The one that waits for a person. */
  card: Card | null;
  /** What has happened that the builder has not been told. */
  news: string[];
  /** What the person has said that no model was sent. */
  unheard: string[];
}

export function newChat(): Chat {
  return {
    model: null,
    language: null,
    context: 0,
    messages: 0,
    steps: 0,
    step: null,
    card: null,
    news: [],
    unheard: [],
  };
}

export interface ChatEventData {
  "chat.said": { text: string };
  "chat.set": Partial<Pick<Chat, "model" | "language">>;
  "chat.reset": Record<never, never>;
  "chat.replied": { proposal: Proposal | null };
  "chat.decided": {
    card: number;
    decision: Decision;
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

/** The builder's own turns. Each run of an agent has a thread apart. */
export function builderThread(context: number): string {
  return `builder:${context}`;
}

export function isBuilderThread(thread: string): boolean {
  return thread.startsWith("builder:");
}
