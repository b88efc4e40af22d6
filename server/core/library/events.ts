import type { Actor } from "@/server/core/team/actor";
import type { Article } from "./article";
import type { Comparison } from "./comparison";
import type { Lesson, Mistake } from "./lesson";
import type { RoleAssignments } from "./role-assignments";

interface SavedVersion {
  number: number;
  version: string;
  text: string;
  restores: number | null;
}

type PastVersion = SavedVersion & { byName: string; at: number };

/** The library's log. Each event holds the whole of what it changed, as that then stood. `by` marks a person's act. */
export type LibraryEvent =
  | { type: "agent.saved"; data: SavedVersion & { name: string; by: Actor } }
  | { type: "agent.renamed"; data: { from: string; name: string; versions: PastVersion[]; by: Actor } }
  | { type: "agent.archived"; data: { name: string; number: number; by: Actor } }
  | { type: "agents.assigned"; data: { projectId: string; assignments: RoleAssignments; by: Actor } }
  | { type: "article.saved" | "article.removed"; data: Article & { by?: Actor } }
  | { type: `lesson.${"distilled" | "edited" | "approved" | "rejected"}`; data: Lesson & { by?: Actor } }
  | { type: "mistake.classified"; data: Mistake }
  | { type: "comparison.started"; data: Comparison };
