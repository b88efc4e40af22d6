import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { formatCount, formatDuration } from "@/app/_lib/format";
import { Badge } from "@/app/_ui/badge";
import { Markdown } from "@/app/_ui/markdown";
import { Segmented } from "@/app/_ui/tabs";
import type { Attempt } from "@/server/core/run/issues/state";
import type { IssueView } from "@/server/views/read-issue";
import { AgentsUsed } from "../../../../_library/issue-parts";
import { failureLabel } from "../../../../_parts/blocked-issue";
import { DiffView } from "../../../../_parts/diff/diff-view";
import { findingNotes } from "../../../../_parts/finding-card";
import { ValidationList } from "../../../../_parts/gates/validation-list";
import { StatusIcon } from "../../../../_parts/status";
import { Code, Commit, FoldCard, Verbatim } from "../../../../_parts/text";
import { stepNumber } from "../../_live/steps";
import { useFindingScope, useRun } from "../../run-context";

interface AttemptProps {
  view: IssueView;
  attempt: Attempt;
}

function Body({ view: { issue, validations, findings, quarantined }, attempt }: AttemptProps): ReactNode {
  const { runId, head, steps } = useRun();
  const scope = useFindingScope();
  const [show, setShow] = useState("gates");
  const { number, submission, prepared, checkpoint, failure, mendedOn } = attempt;
  const { key } = issue.contract;
  const latest = number === issue.attempts.length;
  const own = validations.filter((validation) => validation.attempt === number);
  const from = submission?.base ?? prepared?.base;
  const to = submission?.commit ?? checkpoint;
  const raised = findings.filter(({ commit }) => commit === to);
  const coder = Object.values(steps).findLast((step) => step.key === `code:${key}:${number}`);
  const open = head.endedAt === null;
  const rerun =
    open && latest && submission && issue.status !== "merged" && issue.status !== "dropped"
      ? { commit: submission.commit, issue: key }
      : undefined;
  const gateScope = { runId, rerun, quarantined: open ? Object.keys(quarantined) : undefined };
  const options = { gates: `Validations (${own.length})`, diff: "Diff", failure: Boolean(failure) && "What went back" };
  return (
    <>
      {mendedOn && (
        <p>
          Mended by a person, on <Code>{mendedOn}</Code>.
        </p>
      )}
      <AgentsUsed runId={runId} issue={key} attempt={number} />
      {submission && <Markdown>{submission.summary}</Markdown>}
      <div className="flex flex-wrap items-center justify-between gap-2">
        <Segmented label={`Attempt ${number}`} value={show} onChange={setShow} options={options} />
        {coder && (
          <Link href={`/runs/${runId}?step=${stepNumber(coder)}`} className="link text-xs">
            The coder's conversation
          </Link>
        )}
      </div>
      {show === "gates" && own.length === 0 && <p className="text-muted">No gate has run on this attempt.</p>}
      {show === "gates" && own.length > 0 && <ValidationList validations={own} scope={gateScope} />}
      {show === "diff" &&
        (from && to ? (
          <DiffView range={{ runId, from, to }} notes={findingNotes(raised, scope)} />
        ) : (
          <p className="text-muted">Nothing has been changed.</p>
        ))}
      {show === "failure" && failure && <Verbatim className="max-h-112">{failure.text}</Verbatim>}
    </>
  );
}

export function AttemptCard({ view, attempt }: AttemptProps): ReactNode {
  const { number, startedAt, endedAt, failure, submission, stronger, tokens, merged } = attempt;
  const linked = Number(useSearchParams().get("validation"));
  const latest = number === view.issue.attempts.length;
  const holdsLink = view.validations.some(
    (validation) => validation.number === linked && validation.attempt === number,
  );
  const unfinished = view.issue.block || view.issue.status === "dropped" || !latest ? "stopped" : view.issue.status;
  const summary = (
    <>
      <StatusIcon status={merged ? "merged" : failure ? "failed" : unfinished} />
      <span className="shrink-0 font-medium">Attempt {number}</span>
      {stronger && <Badge tone="violet">Stronger model</Badge>}
      <span className="min-w-0 flex-1 truncate text-muted">{failure && failureLabel(failure)}</span>
      <span className="flex shrink-0 items-center gap-3 caption tabular-nums max-sm:hidden">
        {endedAt !== null && <span>{formatDuration(endedAt - startedAt)}</span>}
        <span>{formatCount(tokens)} tokens</span>
        {submission && <Commit hash={submission.commit} />}
      </span>
    </>
  );
  return (
    <FoldCard summary={summary} open={latest || holdsLink}>
      <Body view={view} attempt={attempt} />
    </FoldCard>
  );
}
