import type { Chat, ChatEvent } from "@/server/core/chat/chat";
import { taskKey } from "@/server/core/work/state";
import { runStream } from "../log/streams";
import { put, type RowWrite, remove } from "../log/write-rows";
import { projectActs } from "./project-acts";
import { NO_PROJECT, type OwnerChange, projectWork } from "./project-work";

function checkpointOf(chat: Chat | null): string | null {
  return chat?.step?.kind === "run" ? chat.step.checkpoint : null;
}

export function projectChat(change: OwnerChange<Chat, ChatEvent>): RowWrite[] {
  const { before, after, events } = change;
  const { id, personId, title, updatedAt } = after;
  const commit = checkpointOf(before);
  // A conversation is private, so the audit timeline gets only the answers to its cards.
  const answers = events.filter(({ type }) => type === "chat.decided");
  return [
    projectActs(runStream(id), answers),
    put("Chat", before === after ? [] : [{ id, personId, title, updatedAt: new Date(updatedAt) }]),
    // An agent's files are kept only for carrying on after a crash, so a checkpoint goes once no step names it.
    remove("Bundle", commit && commit !== checkpointOf(after) ? [{ projectId: NO_PROJECT, commit }] : []),
    ...projectWork(change, { describe: (task) => ({ role: "builder", thread: taskKey(task) }) }),
  ];
}
