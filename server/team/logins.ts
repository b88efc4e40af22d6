import type { Actor } from "@/server/core/team/actor";
import { announceAccessChange } from "@/server/platform/auth/access-changes";
import { LOGIN_SECONDS } from "@/server/platform/auth/login-cookie";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";

/** Returns the login's id, which is all that the browser's cookie holds. */
export async function startLogin(actor: Actor, method: string, headers: Headers): Promise<string> {
  const userAgent = headers.get("user-agent")?.slice(0, 300) ?? "";
  const expiresAt = new Date(Date.now() + LOGIN_SECONDS * 1_000);
  const { id } = await prisma().login.create({ data: { userId: actor.id, method, userAgent, expiresAt } });
  await recordAct({ actor, type: "login.started", data: { method } });
  return id;
}

export async function endLogin(actor: Actor, id: string): Promise<void> {
  const { count } = await prisma().login.deleteMany({ where: { id, userId: actor.id } });
  if (count === 0) return;
  await announceAccessChange();
  await recordAct({ actor, type: "login.ended", data: {} });
}
