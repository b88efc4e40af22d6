import { MillwrightError } from "@/server/core/errors";
import { newToken } from "@/server/platform/auth/tokens";
import type { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import type { Caller } from "@/server/platform/trpc/context";
import { checkMayManage } from "./change-team";
import type { Access } from "./schemas";

const HOURS = { owner: 24, invitation: 7 * 24, reset: 24 };

/** Makes a one-time link and returns its path. It replaces any earlier link for the same address. */
async function issueLink(link: Omit<Prisma.AccessLinkCreateInput, "tokenHash" | "expiresAt">): Promise<string> {
  const { token, tokenHash } = newToken();
  const expiresAt = new Date(Date.now() + HOURS[link.purpose] * 3_600_000);
  const replaced = link.email ? [prisma().accessLink.deleteMany({ where: { email: link.email } })] : [];
  await prisma().$transaction([...replaced, prisma().accessLink.create({ data: { ...link, tokenHash, expiresAt } })]);
  return `/join/${token}`;
}

export async function hasOwner(): Promise<boolean> {
  return (await prisma().user.count({ where: { role: "owner" } })) > 0;
}

/** The path of a one-time link that makes the owner's account; null once there is an owner. */
export async function ownerSetupPath(): Promise<string | null> {
  return (await hasOwner()) ? null : issueLink({ purpose: "owner", role: "owner" });
}

export async function invitePerson(caller: Caller, invitation: Access & { email: string }): Promise<{ path: string }> {
  const { email, role } = invitation;
  checkMayManage(caller, [role]);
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

export async function makeResetLink(caller: Caller, email: string): Promise<{ path: string }> {
  const user = await prisma().user.findUnique({ where: { email } });
  if (!user) throw new MillwrightError("not-found", `No account has the address ${email}. Check it, or invite them.`);
  checkMayManage(caller, [user.role]);
  if (user.disabledAt) throw new MillwrightError("conflict", `${email} is deactivated. Reactivate the account first.`);
  const path = await issueLink({ purpose: "reset", email, role: user.role, createdById: caller.actor.id });
  await recordAct({ actor: caller.actor, type: "reset-link.made", data: { email } });
  return { path };
}
