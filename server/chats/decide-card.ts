import { findAgent } from "@/server/agents/read-agents";
import { assignmentsWith } from "@/server/agents/read-role-assignments";
import { saveAgent } from "@/server/agents/save-agent";
import type { Card } from "@/server/core/chat/chat";
import { decided, waitingCard } from "@/server/core/chat/chat-acts";
import { isMillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { type ChatAccess, changeChat, checkCanWork } from "./change-chat";

type CardAnswer = ChatAccess & { card: number; approve: boolean };

/** The version that was saved or may run, or null if the agent, or where it works, is no longer what the card showed. */
async function honour(card: Card, actor: Actor): Promise<number | null> {
  const current = await findAgent({ name: card.name });
  if (card.kind === "run") return current?.number === card.number ? card.number : null;
  // The library and the conversation are two logs, so a crash can fall between the save and its record here.
  if (current?.text === card.text) return current.number;
  if ((await assignmentsWith(card.name)).some(({ project }) => !card.projects.includes(project))) return null;
  try {
    return (await saveAgent({ actor, text: card.text, basedOn: card.number })).number;
  } catch (error) {
    if (isMillwrightError(error) && error.code === "conflict") return null;
    throw error;
  }
}

/** The only way from a conversation to a saved agent or a sandbox. All that it acts on is the logged card. */
export async function decideCard({ card: id, approve, ...access }: CardAnswer): Promise<void> {
  if (approve) await checkCanWork();
  await changeChat(access, async (chat) => {
    const card = waitingCard(chat, id);
    if (!approve) return [decided(card, "declined", access.actor)];
    const number = await honour(card, access.actor);
    return [number === null ? decided(card, "stale", access.actor) : decided(card, "approved", access.actor, number)];
  });
}
