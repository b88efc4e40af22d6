import { MillwrightError } from "@/server/core/errors";
import { prisma } from "@/server/platform/db/prisma";

const WINDOW_MS = 15 * 60_000;

/** Counts one try, and refuses it past `limit` in a window. One statement, so tries made at once all count. */
export async function spendTry({ key, limit }: { key: string; limit: number }): Promise<void> {
  const now = Date.now();
  await prisma().rateLimit.deleteMany({ where: { resetsAt: { lte: new Date(now) } } });
  const { count, resetsAt } = await prisma().rateLimit.upsert({
    where: { key },
    create: { key, count: 1, resetsAt: new Date(now + WINDOW_MS) },
    update: { count: { increment: 1 } },
  });
  if (count <= limit) return;
  const minutes = Math.ceil((resetsAt.getTime() - now) / 60_000);
  throw new MillwrightError("too-many", `Too many tries. Wait ${minutes} min, or ask an admin for a reset link.`);
}

export async function forgetTries(key: string): Promise<void> {
  await prisma().rateLimit.deleteMany({ where: { key } });
}
