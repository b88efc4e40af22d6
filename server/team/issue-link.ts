import { newToken } from "@/server/platform/auth/tokens";
import type { Prisma } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";

const HOURS = { owner: 24, invitation: 7 * 24, reset: 24 };

/** Makes a one-time link and returns its path. It replaces any earlier link for the same address. */
export async function issueLink(link: Omit<Prisma.AccessLinkCreateInput, "tokenHash" | "expiresAt">): Promise<string> {
  const { token, tokenHash } = newToken();
  const expiresAt = new Date(Date.now() + HOURS[link.purpose] * 3_600_000);
  const replaced = link.email ? [{ email: link.email }] : [];
  await prisma().$transaction([
    prisma().accessLink.deleteMany({ where: { OR: [{ expiresAt: { lte: new Date() } }, ...replaced] } }),
    prisma().accessLink.create({ data: { ...link, tokenHash, expiresAt } }),
  ]);
  return `/join/${token}`;
}
