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

/** What each level may spend on thinking, for a model that takes a budget. A reply gets that much more room. */
export const THINKING_TOKENS: Record<Effort, number> = { off: 0, low: 2_048, medium: 8_192, high: 16_384, max: 32_000 };

/** The level to ask of a model. Of two that are as near, the higher. None for a model that cannot think. */
export function nearestEffort(
  wanted: Effort | undefined,
  { thinking, efforts }: { thinking?: string; efforts?: Effort[] },
): Effort | undefined {
  if (!wanted || thinking === "none") return undefined;
  // A budget has any size, and of no size is no thinking.
  if (thinking === "budget" || !efforts) return wanted;
  const distance = (effort: Effort): number => Math.abs(EFFORTS.indexOf(effort) - EFFORTS.indexOf(wanted) - 0.1);
  return efforts.toSorted((a, b) => distance(a) - distance(b))[0];
}
