import { MillwrightError } from "@/server/core/errors";
import { can, type TeamRole } from "@/server/core/team/permissions";

/** For a brief that is filed with its plan signed in advance. */
export function requireMaySign(role: TeamRole): void {
  if (!can(role, "sign"))
    throw new MillwrightError("forbidden", "Signing a plan needs the maintainer role. File the brief without it.");
}
