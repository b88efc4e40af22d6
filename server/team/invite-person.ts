import { MillwrightError } from "@/server/core/errors";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import type { Caller } from "@/server/platform/trpc/context";
import { checkMayManage } from "./change-team";
import { issueLink } from "./issue-link";
import type { Access } from "./schemas";

export async function invitePerson({
  caller,
  ...invitation
}: Access & { caller: Caller; email: string }): Promise<{ path: string }> {
  const { email, role } = invitation;
  checkMayManage({ by: caller.role, roles: [role] });
  if (await prisma().user.findUnique({ where: { email } })) {
    throw new MillwrightError(
      "conflict",
      `${email} already has an account. Change its access, or make it a reset link.`,
    );
  }
  const path = await issueLink({ ...invitation, purpose: "invitation", createdById: caller.actor.id });
  await recordAct({ actor: caller.actor, type: "person.invited", data: invitation });
  return { path };
}
