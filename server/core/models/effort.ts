export const EFFORTS = ["off", "low", "medium", "high", "max"] as const;
/** How hard a model thinks before it answers. */
export type Effort = (typeof EFFORTS)[number];

/** Planning and judging think. Any other role is left to its model's own habit. */
export const DEFAULT_EFFORTS: Partial<Record<string, Effort>> = {
  planner: "high",
  "plan-reviewer": "medium",
  reviewer: "medium",
  verifier: "medium",
};
