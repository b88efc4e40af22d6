/** From least to most trusted. Each role may do all that the ones before it may. */
export const ROLES = ["viewer", "member", "maintainer", "admin", "owner"] as const;
export type TeamRole = (typeof ROLES)[number];

/** The least role that holds each permission. Pages and the server both read this table. */
const LEAST_ROLE = {
  view: "viewer",
  "file-brief": "member",
  comment: "member",
  /** Pause, resume, cancel, retry, answer, message. */
  steer: "maintainer",
  sign: "maintainer",
  waive: "maintainer",
  approve: "maintainer",
  "raise-budget": "maintainer",
  /** Lessons and articles. */
  curate: "maintainer",
  dismiss: "admin",
  "manage-agents": "admin",
  "manage-projects": "admin",
  "manage-models": "admin",
  "manage-team": "admin",
  /** What affects every project: pausing everything, notifications. */
  "manage-instance": "admin",
  "view-audit": "admin",
  /** Changing an owner, and deciding who vouches for people at sign-in, which could let one in as an owner. */
  "manage-owners": "owner",
  /** Taking a secret out of the log. */
  purge: "owner",
} as const satisfies Record<string, TeamRole>;
export type Permission = keyof typeof LEAST_ROLE;

export function leastRole(permission: Permission): TeamRole {
  return LEAST_ROLE[permission];
}

export function can(role: TeamRole, permission: Permission): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(LEAST_ROLE[permission]);
}

/** The projects that a person sees; null is all. Whoever can manage the team sees them all. */
export function visibleProjects(user: { role: TeamRole; allProjects: boolean; projectIds: string[] }): string[] | null {
  return user.allProjects || can(user.role, "manage-team") ? null : user.projectIds;
}
