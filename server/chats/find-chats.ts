import { MillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import type { Chat as ChatRow } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { LOCAL_ACTOR } from "@/server/platform/trpc/context";

const MAX_LISTED = 50;

/** The command line without a token has no account. It shares its conversations with the first, while that is an owner's. */
async function ownedBy({ id }: Actor): Promise<{ personId: { in: string[] } }> {
  const first = await prisma().user.findFirst({ orderBy: { createdAt: "asc" } });
  const pair = [LOCAL_ACTOR.id, ...(first?.role === "owner" ? [first.id] : [])];
  return { personId: { in: pair.includes(id) ? pair : [id] } };
}

/** Newest first. */
export async function listChats(actor: Actor): Promise<Omit<ChatRow, "personId">[]> {
  return prisma().chat.findMany({
    where: { ...(await ownedBy(actor)), title: { not: "" } },
    omit: { personId: true },
    orderBy: { updatedAt: "desc" },
    take: MAX_LISTED,
  });
}

/** Someone else's conversation is refused as if it did not exist. */
export async function checkOwnChat({ actor, chatId }: { actor: Actor; chatId: string }): Promise<void> {
  if (await prisma().chat.count({ where: { id: chatId, ...(await ownedBy(actor)) } })) return;
  throw new MillwrightError("not-found", `You have no conversation "${chatId}". /history lists yours.`);
}
