import type { KeptRequest } from "@/demo/scripted-model/start-scripted-model";
import type { Broken, StoredRun } from "./check-runs";
import type { Injected } from "./inject-faults";

interface Recorded {
  thread: string;
  at: number;
}

/** By the reply's text. */
function recordedReplies(runs: StoredRun[]): Map<string | undefined, Recorded> {
  const recorded = new Map<string | undefined, Recorded>();
  for (const { type, data, at } of runs.flatMap(({ events }) => events)) {
    if (type !== "turn" || data.turn.kind !== "reply") continue;
    for (const part of data.turn.parts) if (part.type === "text") recorded.set(part.text, { thread: data.thread, at });
  }
  return recorded;
}

/**
 * Finds requests that came after the reply to the very same conversation was in the log. One may have been on its way
 * out of a worker when that froze, which no lease can stop; those are only counted, as `late`.
 */
export function checkRequests(
  requests: KeptRequest[],
  runs: StoredRun[],
  faults: Injected[],
): { late: number; broken: Broken[] } {
  const recorded = recordedReplies(runs);
  const freezes = faults.filter(({ kind }) => kind === "freeze-worker");
  const answered = new Map<string, Recorded>();
  const found = { late: 0, broken: [] as Broken[] };
  for (const { role, issue, attempt, messages, reply, receivedAt } of requests) {
    const conversation = JSON.stringify([role, issue, attempt, messages]);
    const earlier = answered.get(conversation);
    const own = reply && "text" in reply ? recorded.get(reply.text) : undefined;
    if (own) answered.set(conversation, own);
    // The whole is reviewed anew whenever a commit is replaced, even if that leaves the same diff to read.
    if (!earlier || (earlier.thread.startsWith("last-review:") && own?.thread !== earlier.thread)) continue;
    if (!own && freezes.some(({ from, to }) => from < earlier.at && earlier.at < to && to <= receivedAt)) found.late++;
    else {
      const detail = `${earlier.thread}, at ${new Date(receivedAt).toISOString()}`;
      found.broken.push({ invariant: "no recorded reply is bought again", detail });
    }
  }
  return found;
}
