/** Each has a built-in agent of the same name, in `agents/`. */
export const ROLES = [
  "triager",
  "setup",
  "planner",
  "plan-reviewer",
  "researcher",
  "designer",
  "coder",
  "tester",
  "reviewer",
  "verifier",
  "scribe",
] as const;
export type Role = (typeof ROLES)[number];

/** The builder works in no project, so no custom agent can take its place. */
export const BUILT_IN = [...ROLES, "builder"] as const;

export function isBuiltIn(name: string): boolean {
  return BUILT_IN.some((each) => each === name);
}

/** The roles that work after a plan is signed, and so in a comparison. */
export const TRIED_ROLES = ["coder", "reviewer", "verifier", "tester", "researcher", "designer"] as const;
