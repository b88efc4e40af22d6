import type { LoggedRunEvent } from "@/server/core/run/events";
import { type Outcome, outcomeOf } from "@/server/core/run/outcome";
import { progressLine } from "@/server/core/run/progress-line";
import { foldRun } from "@/server/platform/log/load-run";
import { eventPages } from "@/server/platform/log/read-events";
import { runStream } from "@/server/platform/log/streams";
import { waitFor } from "@/server/platform/log/wait-for";

/** Shorter than the time-outs of proxies. */
const WAIT_MS = 20_000;

interface RunProgress {
  seq: number;
  lines: string[];
  outcome: Outcome | null;
}

/** For the command line: answers as soon as there is something to say after `after`. With null, it starts from now. */
export function followRun(runId: string, after: number | null, signal?: AbortSignal): Promise<RunProgress> {
  const stream = runStream(runId);
  const deadline = Date.now() + WAIT_MS;
  let cursor = after;
  return waitFor({ stream, signal, everyMs: WAIT_MS }, async () => {
    const { run, seq } = await foldRun(runId);
    const lines: string[] = [];
    if (cursor !== null && cursor < seq) {
      for await (const page of eventPages({ stream, after: cursor, thread: null })) {
        lines.push(...(page as LoggedRunEvent[]).flatMap((each) => (each.seq <= seq && progressLine(each)) || []));
      }
    }
    cursor = seq;
    const outcome = outcomeOf(run);
    return outcome || lines.length > 0 || after === null || Date.now() >= deadline
      ? { seq, lines, outcome }
      : undefined;
  });
}
