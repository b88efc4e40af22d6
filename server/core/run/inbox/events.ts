import type { Need } from "@/server/core/run/state";
import type { Actor } from "@/server/core/team/actor";

export interface InboxEventData {
  "inbox.opened": Need;
  "inbox.closed": { key: string };
  "inbox.assigned": { key: string; assignee: Actor | null; by: Actor };
}
