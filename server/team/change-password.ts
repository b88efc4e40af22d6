import { MillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { hashPassword } from "@/server/platform/auth/passwords";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import { changeTeam } from "./change-team";
import { checkPassword } from "./check-password";

/** Ends every login but the one that asks. */
export async function changePassword(
  { actor, loginId }: { actor: Actor; loginId: string },
  { current, password }: { current: string; password: string },
): Promise<void> {
  const { id, email } = await prisma().user.findUniqueOrThrow({ where: { id: actor.id } });
  if (!(await checkPassword({ email, password: current }))) {
    throw new MillwrightError(
      "invalid",
      "That is not your current password. Try again, or ask an admin for a reset link.",
    );
  }
  const passwordHash = await hashPassword(password);
  await changeTeam(async (tx) => {
    await tx.user.update({ where: { id }, data: { passwordHash, logins: { deleteMany: { id: { not: loginId } } } } });
    await tx.accessLink.deleteMany({ where: { email } });
  });
  await recordAct({ actor, type: "password.changed", data: { email } });
}
