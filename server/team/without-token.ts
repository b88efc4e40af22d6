import { MillwrightError } from "@/server/core/errors";
import type { Permission } from "@/server/core/team/permissions";
import { procedure } from "@/server/platform/trpc/trpc";

/** Refuses API tokens where a call creates a way to sign in, since a leaked token could then take over an account. */
export function withoutToken(permission: Permission): ReturnType<typeof procedure> {
  return procedure(permission).use(({ ctx, next }) => {
    if (ctx.credential.kind === "token")
      throw new MillwrightError("invalid", "An API token cannot give anyone a way in. Sign in to the dashboard.");
    return next();
  });
}
