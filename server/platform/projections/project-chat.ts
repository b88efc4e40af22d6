import type { LoggedRunEvent } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import { runStream } from "../log/streams";
import { put, remove, type Write } from "../log/write-rows";
import { projectActs } from "./project-acts";

function checkpointOf(run: Run | null): string | null {
  const step = run?.chat?.step;
  return step?.kind === "run" ? step.checkpoint : null;
}

/** An agent's files are kept only for carrying on after a crash, so a checkpoint goes once no step names it. */
export function projectChat(before: Run | null, run: Run): Write[] {
  const { id, projectId, filedBy, title, updatedAt } = run;
  const commit = checkpointOf(before);
  return [
    put("Chat", [{ id, personId: filedBy.id, title, updatedAt: new Date(updatedAt) }]),
    remove("Bundle", commit && commit !== checkpointOf(run) ? [{ projectId, commit }] : []),
  ];
}

/** A conversation is private, so the audit timeline gets only the answers to its cards. */
export function projectChatActs(id: string, events: readonly LoggedRunEvent[]): Write {
  const answers = events.filter(({ type }) => type === "chat.decided");
  return projectActs(runStream(id), answers);
}
