import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import { MillwrightError } from "@/server/core/errors";
import { webUrlSchema } from "@/server/core/settings/web-address";
import type { Actor } from "@/server/core/team/actor";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import type { Channel } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { recordAct } from "@/server/platform/log/record-act";
import { deleteSecret, putSecret } from "@/server/platform/secrets/store";
import { nameSchema } from "@/server/team/schemas";

const MAX_CHANNELS = 100;

export function secretNames(id: string): { url: string; signingKey: string } {
  return { url: `channel-url:${id}`, signingKey: `channel-key:${id}` };
}

export async function findChannel(id: string): Promise<Channel> {
  const channel = await prisma().channel.findUnique({ where: { id } });
  if (!channel) throw new MillwrightError("not-found", "There is no such channel. It may have been removed.");
  return channel;
}

export const newChannelSchema = z.object({
  kind: z.enum(["webhook", "slack"]),
  name: nameSchema,
  url: webUrlSchema,
  projectId: z.string().min(1).max(100).optional(),
});

/** A webhook's signing key is returned this once. */
export async function addChannel(
  actor: Actor,
  { url, ...channel }: z.infer<typeof newChannelSchema>,
): Promise<{ id: string; signingKey: string | null }> {
  if ((await prisma().channel.count()) >= MAX_CHANNELS) {
    throw new MillwrightError("too-many", `There are ${MAX_CHANNELS} channels. Remove one first.`);
  }
  const id = randomUUID();
  const { host } = new URL(url);
  const signingKey = channel.kind === "webhook" ? `whsec_${randomBytes(32).toString("base64")}` : null;
  await putSecret(secretNames(id).url, url);
  if (signingKey) await putSecret(secretNames(id).signingKey, signingKey);
  await prisma().channel.create({ data: { ...channel, id, host, instanceUrl: instanceUrl(), createdAt: new Date() } });
  await recordAct({ actor, type: "channel.added", data: { ...channel, host } });
  return { id, signingKey };
}

export async function removeChannel(actor: Actor, id: string): Promise<void> {
  const { name, host } = await findChannel(id);
  await prisma().channel.deleteMany({ where: { id } });
  for (const secret of Object.values(secretNames(id))) await deleteSecret(secret);
  await recordAct({ actor, type: "channel.removed", data: { name, host } });
}
