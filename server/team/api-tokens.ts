import { MillwrightError } from "@/server/core/errors";
import type { Actor } from "@/server/core/team/actor";
import { announceAccessChange } from "@/server/platform/auth/access-changes";
import { newToken } from "@/server/platform/auth/tokens";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";

const MAX_TOKENS = 100;

export async function createApiToken(actor: Actor, name: string, days: number | null): Promise<{ token: string }> {
  if ((await prisma().apiToken.count({ where: { userId: actor.id } })) >= MAX_TOKENS) {
    throw new MillwrightError("too-many", `You have ${MAX_TOKENS} API tokens. Revoke one first.`);
  }
  const { token, tokenHash } = newToken("mw_");
  const expiresAt = days === null ? null : new Date(Date.now() + days * 86_400_000);
  await prisma().apiToken.create({ data: { userId: actor.id, name, tokenHash, expiresAt } });
  await recordAct({ actor, type: "token.created", data: { name } });
  return { token };
}

export async function revokeApiToken(actor: Actor, id: string): Promise<void> {
  const found = await prisma().apiToken.findUnique({ where: { id, userId: actor.id } });
  if (!found) throw new MillwrightError("not-found", "You have no such API token. It may be revoked already.");
  await prisma().apiToken.deleteMany({ where: { id } });
  await announceAccessChange();
  await recordAct({ actor, type: "token.revoked", data: { name: found.name } });
}
