import type { NextRequest } from "next/server";
import { decode } from "next-auth/jwt";
import { visibleProjects } from "@/server/core/team/permissions";
import type { User } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import type { Caller, Context } from "@/server/platform/trpc/context";
import { loginCookie } from "./login-cookie";
import { hashToken } from "./tokens";

function callerOf(user: User | null, credential: Caller["credential"]): Caller | null {
  if (!user || user.disabledAt) return null;
  return { actor: { id: user.id, name: user.name }, role: user.role, projectIds: visibleProjects(user), credential };
}

async function byToken(token: string): Promise<Caller | null> {
  const now = new Date();
  const found = await prisma().apiToken.findUnique({ where: { tokenHash: hashToken(token) }, include: { user: true } });
  if (!found || (found.expiresAt && found.expiresAt <= now)) return null;
  if (now.getTime() - (found.lastUsedAt?.getTime() ?? 0) > 60_000) {
    await prisma().apiToken.updateMany({ where: { id: found.id }, data: { lastUsedAt: now } });
  }
  return callerOf(found.user, { kind: "token", id: found.id });
}

async function byCookie(request: NextRequest): Promise<Caller | null> {
  const { name, secret } = loginCookie();
  const claims = await decode({ token: request.cookies.get(name)?.value, secret }).catch(() => null);
  const id = claims?.loginId;
  return typeof id === "string" ? callerOfLogin(id) : null;
}

export async function callerOfLogin(id: string): Promise<Caller | null> {
  const user = await prisma().user.findFirst({ where: { logins: { some: { id, expiresAt: { gt: new Date() } } } } });
  return callerOf(user, { kind: "login", id });
}

/** Reads the account each time, so that a revocation or a new role holds from the next request. */
export async function authenticate(request: NextRequest): Promise<Context> {
  // Another scheme may belong to a proxy in front.
  const token = /^Bearer +(mw_\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  return { caller: await (token ? byToken(token) : byCookie(request)) };
}
