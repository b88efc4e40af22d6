import { rootRouter } from "@/server/api/root-router";
import { localContext } from "@/server/platform/trpc/context";
import { withInstance } from "../instance/with-instance";

/** For an owner who is locked out: it needs no login, only this machine. */
export async function resetPassword(email: string): Promise<void> {
  const { path } = await withInstance({ worker: false }, () =>
    rootRouter.createCaller(localContext()).team.resetLink({ email }),
  );
  console.error("Open this path at the dashboard's address to choose a new password. It works once, for 24 hours.");
  console.log(path);
}
