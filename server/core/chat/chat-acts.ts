import type { Actor } from "@/server/core/team/actor";
import { MillwrightError } from "../errors";
import { event, type RunEvent } from "../run/events";
import type { Run } from "../run/state";
import { spentProblem } from "./advance-chat";
import { type Card, CHAT_LIMITS, type Decision } from "./chat";
import { chatOf } from "./evolve-chat";

export function decided(card: Card, decision: Decision, by: Actor, number = card.number): RunEvent {
  // The audit timeline shows this event, so it holds a prompt only once that is to run.
  const prompt = card.kind === "run" && decision === "approved" ? card.prompt : undefined;
  return event("chat.decided", { card: card.id, decision, action: card.kind, name: card.name, number, prompt, by });
}

export function waitingCard(run: Run, id: number): Card {
  const { card } = chatOf(run);
  if (card?.id !== id) throw new MillwrightError("conflict", "That card is not waiting for an answer any more.");
  return card;
}

/** To move on from a card is to decline it. */
function moveOn(run: Run, by: Actor): RunEvent[] {
  const { step, card } = chatOf(run);
  if (step) throw new MillwrightError("conflict", "The builder is still at work. Wait for it, or stop it first.");
  return card ? [decided(card, "declined", by)] : [];
}

export function say(run: Run, { text, by }: { text: string; by: Actor }): RunEvent[] {
  const full = `This conversation has reached its limit of ${CHAT_LIMITS.messages} messages. Start another with /new.`;
  const problem = chatOf(run).messages >= CHAT_LIMITS.messages ? full : spentProblem(run);
  if (problem) throw new MillwrightError("too-many", problem);
  return [...moveOn(run, by), event("chat.said", { text })];
}

export function resetChat(run: Run, by: Actor): RunEvent[] {
  return [...moveOn(run, by), event("chat.reset", {})];
}

export function stopChat(run: Run): RunEvent[] {
  return chatOf(run).step ? [event("chat.stopped", { problem: null })] : [];
}
