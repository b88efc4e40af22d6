import type { Actor } from "@/server/core/team/actor";
import type { TeamRole } from "@/server/core/team/permissions";

/** Whoever is behind a request, as of that request. */
export interface Caller {
  actor: Actor;
  role: TeamRole;
  /** The projects that they see; null is all. */
  projectIds: string[] | null;
  /** What they proved it with. `id` names the login or the token. */
  credential: { kind: "login" | "token"; id: string } | { kind: "local" };
}

export interface Context {
  caller: Caller | null;
}

export const LOCAL_ACTOR: Actor = { id: "local", name: "Command line" };

/** For the command line on the instance's own machine: whoever can open the database is as good as its owner. */
export function localContext(): Context {
  return { caller: { actor: LOCAL_ACTOR, role: "owner", projectIds: null, credential: { kind: "local" } } };
}
