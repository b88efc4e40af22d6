import { MillwrightError } from "@/server/core/errors";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import type { Caller } from "@/server/platform/trpc/context";
import { checkMayManage } from "./change-team";
import { issueLink } from "./issue-link";

export async function makeResetLink({ caller, email }: { caller: Caller; email: string }): Promise<{ path: string }> {
  const user = await prisma().user.findUnique({ where: { email } });
  if (!user) throw new MillwrightError("not-found", `No account has the address ${email}. Check it, or invite them.`);
  checkMayManage({ by: caller.role, roles: [user.role] });
  if (user.disabledAt) throw new MillwrightError("conflict", `${email} is deactivated. Reactivate the account first.`);
  const path = await issueLink({ purpose: "reset", email, role: user.role, createdById: caller.actor.id });
  await recordAct({ actor: caller.actor, type: "reset-link.made", data: { email } });
  return { path };
}
