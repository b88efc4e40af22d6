import type { Actor } from "@/server/core/team/actor";
import { MillwrightError } from "../errors";
import { type Card, type CardDecision, CHAT_LIMITS, type Chat, type ChatEvent } from "./chat";
import { spentProblem } from "./chat-decider";

export function decided(card: Card, decision: CardDecision, by: Actor, number = card.number): ChatEvent {
  // The audit timeline shows this event, so it holds a prompt only once that is to run.
  const prompt = card.kind === "run" && decision === "approved" ? card.prompt : undefined;
  const { id, kind: action, name } = card;
  return { type: "chat.decided", data: { card: id, decision, action, name, number, prompt, by } };
}

export function waitingCard({ card }: Chat, id: number): Card {
  if (card?.id !== id) throw new MillwrightError("conflict", "That card is not waiting for an answer any more.");
  return card;
}

/** A person who goes on without answering a card declines it. */
function moveOn({ step, card }: Chat, by: Actor): ChatEvent[] {
  if (step) throw new MillwrightError("conflict", "The builder is still at work. Wait for it, or stop it first.");
  return card ? [decided(card, "declined", by)] : [];
}

export function say(chat: Chat, { text, by }: { text: string; by: Actor }): ChatEvent[] {
  const full = `This conversation has reached its limit of ${CHAT_LIMITS.messages} messages. Start another with /new.`;
  const problem = chat.messages >= CHAT_LIMITS.messages ? full : spentProblem(chat);
  if (problem) throw new MillwrightError("too-many", problem);
  return [...moveOn(chat, by), { type: "chat.said", data: { text } }];
}

export function resetChat(chat: Chat, by: Actor): ChatEvent[] {
  return [...moveOn(chat, by), { type: "chat.reset", data: {} }];
}

export function stopChat({ step }: Chat): ChatEvent[] {
  return step ? [{ type: "chat.stopped", data: { problem: null } }] : [];
}
