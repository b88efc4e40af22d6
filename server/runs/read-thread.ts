import type { Turn } from "@/server/core/agents/turn";
import { eventPages } from "@/server/platform/log/read-events";
import { requireRevealed, reveal } from "@/server/platform/log/redact";

/** A conversation with its secrets in the clear. It must never be sent to a page. */
export async function readThread(query: { stream: string; thread: string; after?: number }): Promise<Turn[]> {
  const { stream, thread, after = 0 } = query;
  const turns: Turn[] = [];
  for await (const page of eventPages({ stream, after, thread, limit: 500 })) {
    turns.push(...page.map(({ data }) => (data as { turn: Turn }).turn));
  }
  return requireRevealed(await reveal(turns, stream), stream);
}
