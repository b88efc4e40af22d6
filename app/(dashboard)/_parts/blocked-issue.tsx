import type { ReactNode } from "react";
import { Callout } from "@/app/_ui/callout";
import type { Attempt, Block, Failure, Issue } from "@/server/core/run/issues/state";
import { Verbatim } from "./text";

const LIMITS: Record<Block["limit"], string> = {
  attempts: "Out of attempts",
  "identical-failures": "The same failure each time",
  "gate-fixes": "One gate stays red",
  mend: "The mended branch cannot be used",
  "gave-up": "The coder gave up",
  "no-verdict": "The coder submitted nothing",
  s1: "Stopped by an S1",
};

const CAUSES: Record<Failure["cause"], string> = {
  contract: "Broke its contract",
  gate: "Red gate",
  review: "Sent back by the review",
  train: "Red once merged with the rest",
  conflict: "Conflicted with other work",
  person: "Sent back by a person",
};

export function failureLabel({ cause, gates }: Failure): string {
  return CAUSES[cause] + (gates.length > 0 ? `: ${gates.join(", ")}` : "");
}

function Tried({ attempt: { number, submission, failure } }: { attempt: Attempt }): ReactNode {
  return (
    <li className="flex gap-3 px-3 py-2">
      <span className="text-muted tabular-nums">{number}</span>
      <div className="wrap-anywhere min-w-0">
        <p className="line-clamp-3">{submission?.summary ?? "Nothing was submitted."}</p>
        {failure && <p className="text-danger text-xs">{failureLabel(failure)}</p>}
      </div>
    </li>
  );
}

/** The limit that was hit, the last failure and what was tried. */
export function BlockedIssue({ issue: { block, attempts } }: { issue: Issue }): ReactNode {
  if (!block) return null;
  const failure = attempts.findLast((attempt) => attempt.failure)?.failure;
  return (
    <div className="grid gap-4">
      <Callout tone="warning">
        <strong className="font-semibold">{LIMITS[block.limit]}.</strong> {block.reason}
      </Callout>
      {failure && (
        <div className="grid gap-1.5">
          <p className="font-medium">Last failure</p>
          <Verbatim>{failure.text}</Verbatim>
        </div>
      )}
      <div className="grid gap-1.5">
        <p className="font-medium">What was tried</p>
        <ol className="divide-y rounded-md border">
          {attempts.map((attempt) => (
            <Tried key={attempt.number} attempt={attempt} />
          ))}
        </ol>
      </div>
    </div>
  );
}
