/** Each has a built-in agent of the same name, in `agents/`. */
export const ROLES = [
  "triager",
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

export function isRole(name: string): name is Role {
  return ROLES.some((role) => role === name);
}

/** Those that work after a plan is signed, and so in a comparison. */
export const TRIED_ROLES = ["coder", "reviewer", "verifier", "tester", "researcher", "designer"] as const;
