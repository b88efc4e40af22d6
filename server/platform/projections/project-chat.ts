import type { LoggedRunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import { runStream } from "../log/streams";
import { put, type Write } from "../log/write-rows";
import { projectActs } from "./project-acts";

export function projectChat({ id, filedBy, title, updatedAt }: Run): Write {
  return put("Chat", [{ id, personId: filedBy.id, title, updatedAt: new Date(updatedAt) }]);
}

/** A conversation is private, so the audit timeline gets only the answers to its cards. */
export function projectChatActs(id: string, events: readonly LoggedRunEvent[]): Write {
  const answers = events.filter(({ type }) => type === "chat.decided");
  return projectActs(runStream(id), answers);
}
