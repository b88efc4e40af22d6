import type { Channel } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { getSecret } from "@/server/platform/secrets/store";
import { secretNames } from "./channels";
import { type Message, requestFor } from "./message";

const TIMEOUT_MS = 10_000;

async function post({ id, kind, host }: Channel, message: Message): Promise<string | null> {
  const names = secretNames(id);
  const [url, signingKey] = await Promise.all([getSecret(names.url), getSecret(names.signingKey)]);
  if (!url) return "The channel has been removed.";
  const request = requestFor({ kind, message, signingKey: signingKey ?? "" });
  try {
    // A redirect would lead somewhere that no admin named.
    const response = await fetch(url, {
      ...request,
      method: "POST",
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? null : `${host} answered with status ${response.status}. Check the channel's address.`;
  } catch {
    return `${host} did not answer. Check that it is running and that this machine reaches it.`;
  }
}

/** Sends one message, and notes on the channel how it went. Returns what went wrong, if anything did. */
export async function postMessage({
  channel,
  message,
}: {
  channel: Channel;
  message: Message;
}): Promise<string | null> {
  const lastError = await post(channel, message);
  await prisma().channel.updateMany({
    where: { id: channel.id },
    data: { lastError, lastSentAt: lastError ? undefined : new Date() },
  });
  return lastError;
}
