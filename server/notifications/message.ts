import { createHmac } from "node:crypto";
import type { ChannelKind } from "@/server/platform/db/generated/client";

export interface Message {
  /** The same on each try, so that a receiver can drop a repeat. */
  id: string;
  type: "person.needed" | "test";
  timestamp: string;
  data: {
    title: string;
    url: string;
    kind?: string;
    issue?: string | null;
    run?: { id: string; title: string };
    project?: { id: string; name: string };
  };
}

function slackBody({ data: { title, url, run, project } }: Message): unknown {
  // Slack reads <!channel> and <address|words> in any text; these three are all that it has escapes for.
  const plain = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const heading = title.slice(0, 500);
  const place = run && project ? `\n${project.name} · ${run.title}`.slice(0, 500) : "";
  return {
    text: plain(heading),
    unfurl_links: false,
    blocks: [
      { type: "section", text: { type: "plain_text", text: plain(heading + place) } },
      { type: "context", elements: [{ type: "mrkdwn", text: `<${url}|Open in Millwright>` }] },
    ],
  };
}

/** A message as a channel takes it. Webhooks are signed as standardwebhooks.com lays down. */
export function requestFor({
  kind,
  message,
  signingKey,
}: {
  kind: ChannelKind;
  message: Message;
  signingKey: string;
}): { headers: Record<string, string>; body: string } {
  const headers = { "content-type": "application/json" };
  if (kind === "slack") return { headers, body: JSON.stringify(slackBody(message)) };
  const { id, ...payload } = message;
  const body = JSON.stringify(payload);
  const seconds = String(Math.floor(Date.now() / 1_000));
  const key = Buffer.from(signingKey.replace("whsec_", ""), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${seconds}.${body}`).digest("base64");
  return {
    body,
    headers: { ...headers, "webhook-id": id, "webhook-timestamp": seconds, "webhook-signature": `v1,${signature}` },
  };
}
