import type { Outcome } from "@/server/core/run/outcome";
import { formatPercent, plural } from "@/server/core/text/format";
import type { Client } from "./client";
import { describeNeeds } from "./describe-needs";
import { plain } from "./terminal";

const EXIT_CODES: Record<Outcome["status"], number> = { ready: 0, "needs-human": 2, cancelled: 1, failed: 1 };

/** Shows progress on standard error until the factory has done all that it can. */
export async function follow(
  client: Client,
  runId: string,
  { after, label = "" }: { after: number | null; label?: string },
): Promise<Outcome> {
  for (let cursor = after; ; ) {
    const { seq, lines, outcome } = await client.runs.follow.query({ runId, after: cursor });
    for (const line of lines) console.error(plain(label + line));
    if (outcome) return outcome;
    cursor = seq;
  }
}

function describeOutcome(outcome: Outcome): string {
  const { runId, status, merged: done, branch, pullRequestUrl, issues, usage, cacheHitRate, needs } = outcome;
  const cost = usage.costUsd === null ? "cost unknown" : `$${usage.costUsd.toFixed(2)}`;
  const cached = cacheHitRate === null ? "" : ` Cache hit rate ${formatPercent(cacheHitRate)}.`;
  const merged = issues.filter((issue) => issue.status === "merged").length;
  return [
    `Run ${runId}: ${done ? "merged into the default branch" : status}. ${merged} of ${plural(issues.length, "issue")} merged${branch && !done ? ` into ${branch}` : ""}.`,
    pullRequestUrl,
    `${usage.inputTokens.toLocaleString("en-US")} tokens in, ${usage.outputTokens.toLocaleString("en-US")} out; ${cost}.${cached}`,
    describeNeeds(runId, needs),
    done && `To build on it:\n  $ millwright follow-up ${runId} "..."`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Prints a run's outcome, and makes the exit code the worst so far. */
export function report(outcome: Outcome, { json }: { json?: boolean }): void {
  if (json) console.log(JSON.stringify(outcome));
  if (outcome.status === "failed") console.error(plain(outcome.needs.map(({ detail }) => detail).join("\n")));
  else (json ? console.error : console.log)(plain(describeOutcome(outcome)));
  if (process.exitCode !== 1) process.exitCode = EXIT_CODES[outcome.status] || process.exitCode;
}
