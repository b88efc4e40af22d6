import type { InboxRow } from "@/server/views/read-lists";
import type { Client } from "../runs/client";
import { describeNeeds } from "../runs/describe-needs";
import { indent } from "../runs/terminal";

/** Each inbox item under its run's name, with the commands that answer it. */
export async function describeItems(client: Client, items: readonly InboxRow[]): Promise<string[]> {
  const blocks: string[] = [];
  for (const { runId, runTitle, key, assigneeName, issueKey: issue, ...need } of items) {
    const offers = await client.views.offers.query({ runId, need: key });
    const heading = `${runId} ${key}  ${runTitle}${assigneeName ? ` (assigned to ${assigneeName})` : ""}`;
    blocks.push(`${heading}\n${indent(describeNeeds(runId, [{ ...need, issue, ...offers }]))}`);
  }
  return blocks;
}
