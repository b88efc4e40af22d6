import type { NextWork } from "@/server/attended/take-work";
import { describeItems } from "../inbox/describe-items";
import type { Client } from "../runs/client";

export interface Next extends NextWork {
  /** Where there is no work and no run's outcome to tell of them: the questions that wait for a person. */
  questions?: string[];
}

export async function takeNext(
  client: Client,
  filter: Parameters<Client["attended"]["take"]["mutate"]>[0],
  signal?: AbortSignal,
): Promise<Next> {
  const taken = await client.attended.take.mutate(filter, { signal });
  if (taken.work || taken.outcome || taken.forAnotherContext.length > 0) return taken;
  const { items } = await client.views.inbox.query({ limit: 2_000 });
  const asked = items.filter(({ kind, runId }) => kind === "question" && runId === (filter.runId ?? runId));
  return asked.length > 0 ? { ...taken, questions: await describeItems(client, asked) } : taken;
}
