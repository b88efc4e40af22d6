import { randomBytes } from "node:crypto";
import { CHAT_ID_PREFIX, type Chat, type ChatEvent } from "@/server/core/chat/chat";
import { MillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { changeOwner, type DecideOn, startOwner } from "@/server/platform/log/change-owner";
import { requireWorker } from "@/server/platform/queue/leases";
import { isEverythingPaused } from "@/server/runs/everything-paused";

/** Who acts, and in which of their conversations. Null is one that has not begun. */
export interface ChatAccess {
  actor: Actor;
  chatId: string | null;
}

/** Begins the conversation if need be, and gives its id. */
export async function changeChat({ actor, chatId }: ChatAccess, decide: DecideOn<Chat, ChatEvent>): Promise<string> {
  const id = chatId ?? CHAT_ID_PREFIX + randomBytes(6).toString("hex");
  if (!chatId) await startOwner<ChatEvent>({ id }, [{ type: "chat.started", data: { id, by: actor } }]);
  await changeOwner({ id, decide });
  return id;
}

/** A person waits for the builder, so what could only sit in the queue is refused. */
export async function checkCanWork(): Promise<void> {
  if (await isEverythingPaused())
    throw new MillwrightError("unavailable", "Everything is paused. Resume it on the Health page, and try again.");
  await requireWorker();
}
