import type { Actor } from "@/server/core/team/actor";
import type { Role } from "./roles";

/** What differs from the project's own set-up. A built-in agent's number is 0. */
export interface Variant {
  name: string;
  models: Partial<Record<Role, string>>;
  agents: Partial<Record<Role, { name: string; number: number }>>;
}

/** Marks a run that builds a past plan again under a variant, and pushes and merges nothing. */
export interface Trial extends Variant {
  comparisonId: string;
}

export interface Comparison {
  id: string;
  projectId: string;
  variants: Variant[];
  /** `variant` is an index. */
  trials: { runId: string; source: string; title: string; variant: number }[];
  by: Actor;
  at: number;
}
