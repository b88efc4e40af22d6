import { createHash } from "node:crypto";
import { instanceUrl } from "@/server/platform/auth/instance-url";
import type { Channel, InboxItem } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { type Message, postMessage } from "./post-message";

/** With waits that double from 30 s, this spans about 17 hours. */
const MAX_TRIES = 12;

type Due = InboxItem & { runTitle: string; projectName: string };

/** Takes one open item that is due. Setting its next try first keeps other workers off it, and survives a crash. */
async function claim({ id, createdAt, projectId }: Channel): Promise<Due | undefined> {
  const [due] = await prisma().$queryRaw<Due[]>`
    WITH item AS (
      SELECT i.* FROM "InboxItem" i
      LEFT JOIN "Delivery" d ON (d."channelId", d."runId", d.key, d."itemAt") = (${id}, i."runId", i.key, i.at)
      WHERE i.at >= ${createdAt} AND i."projectId" = coalesce(${projectId}, i."projectId")
        AND (d.tries IS NULL OR (d."dueAt" <= now() AND d.tries < ${MAX_TRIES}))
      ORDER BY i.at LIMIT 1
    ), claimed AS (
      INSERT INTO "Delivery" AS d ("channelId", "runId", key, "itemAt", tries, "dueAt")
      SELECT ${id}, "runId", key, at, 1, now() + interval '30 s' FROM item
      ON CONFLICT ("channelId", "runId", key, "itemAt")
      DO UPDATE SET tries = d.tries + 1, "dueAt" = now() + interval '30 s' * 2 ^ d.tries WHERE d."dueAt" <= now()
      RETURNING 1
    )
    SELECT item.*, r.title AS "runTitle", p.name AS "projectName"
    FROM item JOIN "Run" r ON r.id = item."runId" JOIN "Project" p ON p.id = item."projectId", claimed`;
  return due;
}

function messageFor(channel: Channel, item: Due): Message {
  const id = createHash("sha256")
    .update(JSON.stringify([channel.id, item.runId, item.key, item.at]))
    .digest("hex");
  return {
    id: `msg_${id.slice(0, 32)}`,
    type: "person.needed",
    timestamp: item.at.toISOString(),
    data: {
      kind: item.kind,
      title: item.title,
      // Other details can hold what a command printed, which stays in the instance.
      ...(item.kind === "question" && item.subject && { question: item.detail }),
      url: `${instanceUrl(channel.instanceUrl)}/runs/${item.runId}`,
      issue: item.issueKey,
      run: { id: item.runId, title: item.runTitle },
      project: { id: item.projectId, name: item.projectName },
    },
  };
}

async function drain(channel: Channel): Promise<void> {
  for (let item = await claim(channel); item; item = await claim(channel)) {
    if (await postMessage(channel, messageFor(channel, item))) continue;
    const where = { channelId: channel.id, runId: item.runId, key: item.key, itemAt: item.at };
    await prisma().delivery.updateMany({ where, data: { dueAt: null } });
  }
}

/** Tells each channel of each open inbox item that it has not had. Any number of workers may call it, at any time. */
export async function sendNotifications(): Promise<void> {
  await Promise.all((await prisma().channel.findMany()).map(drain));
}
