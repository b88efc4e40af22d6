import { z } from "zod";
import type { Actor } from "@/server/core/team/actor";
import { claimsTouch, pathsSchema } from "./paths";
import { ROLES, type Role } from "./roles";
import { withinTokens } from "./within-tokens";

const PROMPT_TOKENS = 2_000;

export const adviceSchema = z.object({
  text: z
    .string()
    .trim()
    .min(1, "A lesson needs some text.")
    .max(1_000, "A lesson has at most 1,000 characters. Put anything longer in an article."),
  roles: z.array(z.enum(ROLES).exclude(["scribe"])).min(1, "Choose at least one role that gets the lesson."),
  paths: pathsSchema.describe("Only issues that claim any of these get the lesson; leave it empty for every issue"),
});
export type Advice = z.infer<typeof adviceSchema>;

export const LESSON_STATUSES = ["proposed", "approved", "rejected"] as const;

/** What a person can change about a lesson. */
export const editableLessonSchema = adviceSchema.extend({ status: z.enum(LESSON_STATUSES) });

export interface Lesson extends Advice {
  id: string;
  projectId: string;
  category: string;
  /** Set on a proposal to change this governance document. That is for a person to apply, and reaches no prompt. */
  document: string | null;
  status: (typeof LESSON_STATUSES)[number];
  decided: { by: Actor; at: number } | null;
  /** Set once a person has changed its advice, which the scribe then leaves alone. */
  edited?: boolean;
  /** Since when it has been in prompts. */
  approvedAt: number | null;
  /** How many mistakes it accounts for. */
  evidence: number;
  at: number;
}

export interface Mistake {
  runId: string;
  /** A finding's id, or `A` and the number of the event that failed an attempt. */
  id: string;
  projectId: string;
  kind: "attempt" | "finding";
  issueKey: string | null;
  summary: string;
  category: string;
  /** Whether the scribe has read it. Until then the category is the taxonomy's default. */
  read: boolean;
  /** The lessons that it is evidence for. */
  lessonIds: string[];
  /** Those of them that had been approved when it was made. */
  repeats: string[];
  at: number;
}

/** The best evidenced first. `claims` is null before there is a plan, when any path may come to matter. */
export function lessonsFor(
  lessons: readonly Lesson[],
  { role, claims }: { role: Role; claims: readonly string[] | null },
): { id: string; text: string }[] {
  const touches = claims && claimsTouch(claims);
  const due = lessons
    .filter(({ status, document, roles }) => status === "approved" && !document && roles.some((each) => each === role))
    .filter(({ paths }) => paths.length === 0 || !touches || touches(paths))
    .sort((a, b) => b.evidence - a.evidence || b.at - a.at)
    .map(({ id, text, paths }) => ({ id, text: paths.length > 0 ? `In ${paths.join(", ")}: ${text}` : text }));
  return withinTokens(due, PROMPT_TOKENS);
}
