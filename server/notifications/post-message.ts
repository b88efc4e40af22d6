import { createHmac } from "node:crypto";
import { shorten } from "@/server/core/text/format";
import type { Channel } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { getSecret } from "@/server/platform/secrets/store";
import { secretNames } from "./channels";

const TIMEOUT_MS = 10_000;

export interface Message {
  /** The same on each try, so that a receiver can drop a repeat. */
  id: string;
  type: "person.needed" | "test";
  timestamp: string;
  data: {
    title: string;
    url: string;
    kind?: string;
    /** What an agent asks, with its choices. */
    question?: string;
    issue?: string | null;
    run?: { id: string; title: string };
    project?: { id: string; name: string };
  };
}

function slackBody({ data: { title, question, url, run, project } }: Message): unknown {
  // Slack reads <!channel> and <address|words> in any text; these three are all that it has escapes for.
  const plain = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const heading = title.slice(0, 500);
  const place = run && project ? `\n${project.name} · ${run.title}`.slice(0, 500) : "";
  return {
    text: plain(heading),
    unfurl_links: false,
    blocks: [
      { type: "section", text: { type: "plain_text", text: plain(heading + place) } },
      // Slack refuses a section of over 3,000 characters.
      ...(question ? [{ type: "section", text: { type: "plain_text", text: shorten(plain(question), 2_900) } }] : []),
      { type: "context", elements: [{ type: "mrkdwn", text: `<${url}|Open in Millwright>` }] },
    ],
  };
}

/** Signs a webhook as standardwebhooks.com lays down. */
function signatureHeaders(id: string, body: string, signingKey: string): Record<string, string> {
  const seconds = String(Math.floor(Date.now() / 1_000));
  const key = Buffer.from(signingKey.replace("whsec_", ""), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${seconds}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": seconds, "webhook-signature": `v1,${signature}` };
}

async function post({ id, kind, host }: Channel, message: Message): Promise<string | null> {
  const names = secretNames(id);
  const [url, signingKey] = await Promise.all([getSecret(names.url), getSecret(names.signingKey)]);
  if (!url) return "The channel has been removed.";
  const { id: messageId, ...payload } = message;
  const body = JSON.stringify(kind === "slack" ? slackBody(message) : payload);
  const signature = kind === "webhook" && signatureHeaders(messageId, body, signingKey ?? "");
  try {
    // A redirect would lead somewhere that no admin named.
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...signature },
      body,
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
export async function postMessage(channel: Channel, message: Message): Promise<string | null> {
  const lastError = await post(channel, message);
  await prisma().channel.updateMany({
    where: { id: channel.id },
    data: { lastError, lastSentAt: lastError ? undefined : new Date() },
  });
  return lastError;
}
