import { MillwrightError } from "@/server/core/errors";
import { can, type TeamRole } from "@/server/core/team/permissions";
import { announceAccessChange } from "@/server/platform/auth/access-changes";
import type { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";

/** Runs changes to accounts one at a time, so that two made at once cannot both pass a check that only one may. */
export async function changeTeam<Result>(change: (tx: Prisma.TransactionClient) => Promise<Result>): Promise<Result> {
  const result = await prisma().$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('team'))`;
    return change(tx);
  });
  await announceAccessChange();
  return result;
}

export function checkMayManage(caller: { role: TeamRole }, roles: TeamRole[]): void {
  if (roles.includes("owner") && !can(caller.role, "manage-owners")) {
    throw new MillwrightError("forbidden", "Only an owner can add or change an owner. Ask one.");
  }
}
