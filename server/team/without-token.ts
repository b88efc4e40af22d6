import { MillwrightError } from "@/server/core/errors";
import type { Permission } from "@/server/core/team/permissions";
import { procedure } from "@/server/platform/trpc/trpc";

/** For what opens a way to sign in: with one, a leaked token could take over an account, or outlive its revoking. */
export function withoutToken(permission: Permission): ReturnType<typeof procedure> {
  return procedure(permission).use(({ ctx, next }) => {
    if (ctx.credential.kind === "token")
      throw new MillwrightError("invalid", "An API token cannot give anyone a way in. Sign in to the dashboard.");
    return next();
  });
}
