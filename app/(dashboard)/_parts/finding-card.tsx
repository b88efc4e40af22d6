import type { ReactNode } from "react";
import { act, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Badge, type Tone } from "@/app/_ui/badge";
import { Field, Select } from "@/app/_ui/inputs";
import { Markdown } from "@/app/_ui/markdown";
import { Time } from "@/app/_ui/time";
import { FATES, placeOf } from "@/server/core/evidence/wording";
import { isBlocking } from "@/server/core/run/findings/defect";
import type { Finding, FindingStatus, Vote } from "@/server/core/run/findings/state";
import { ActionButtons, type Question, TextField, useQuestion } from "./acts";
import type { DiffNote } from "./diff/diff-lines";
import { SeverityBadge } from "./status";
import { Commit, Fold, Verbatim } from "./text";

const FATE_TONES: Partial<Record<FindingStatus, Tone>> = {
  open: "warning",
  disputed: "warning",
  "sent-back": "accent",
  fixed: "success",
  waived: "violet",
  dismissed: "violet",
};

export function waiverQuestion(runId: string, ids: string[]): Question {
  return {
    title: `Waive ${ids.join(", ")}`,
    description:
      "Your name, your reason and the commit go into the evidence report. You can revoke it until the merge.",
    fields: <TextField label="Reason" placeholder="Why can this ship as it is?" />,
    submit: "Waive",
    success: "Waived",
    send: (fields) => trpcClient.findings.waive.mutate({ runId, ids, reason: fields.text("text") }),
  };
}

function dismissalQuestion(runId: string, id: string): Question {
  return {
    title: `Dismiss ${id} as a false alarm`,
    description: "It stays in the evidence report, with your name and your reason.",
    fields: <TextField label="Reason" />,
    submit: "Dismiss",
    success: "Dismissed",
    send: (fields) => trpcClient.findings.dismiss.mutate({ runId, id, reason: fields.text("text") }),
  };
}

function sendBackQuestion(runId: string, { id, issue, severity }: Finding, issues: string[]): Question {
  return {
    title: `Send ${id} to a coder`,
    description: "The fix passes the gates and the review again.",
    fields: (
      <Field label="Issue that must mend it">
        <Select name="issue" options={issues} defaultValue={issue ?? undefined}>
          {!issue && severity !== "S1" && <option value="">Whichever it belongs to, or a new one</option>}
        </Select>
      </Field>
    ),
    submit: "Send back",
    success: "Sent back",
    send: (fields) => trpcClient.findings.sendBack.mutate({ runId, id, issue: fields.optional("issue") }),
  };
}

function VoteLine({ vote: { judge, counts, verdict, evidence } }: { vote: Vote }): ReactNode {
  if (!verdict) return null;
  const summary = `${judge ?? "The verifier"} ${verdict}${verdict === "abstained" ? "" : " it"}${counts ? "" : " (in shadow mode)"}`;
  return (
    <Fold summary={summary} open={verdict === "refuted" && counts} className="caption">
      <Markdown keepsSpaces className="mt-1 pl-5.5 text-muted">
        {evidence}
      </Markdown>
    </Fold>
  );
}

export interface FindingScope {
  runId: string;
  /** The issues that a finding can be sent to; null once the run has ended. */
  issues: string[] | null;
  /** The issue in view, if it is blocked. */
  blocked?: string;
}

function FindingCard({ finding, scope }: { finding: Finding; scope: FindingScope }): ReactNode {
  const { runId, issues, blocked } = scope;
  const { id, severity, status, summary, detail, votes, ruling, raisedOn } = finding;
  const [dialog, ask] = useQuestion();
  const mayWaive = useCan("waive") && issues !== null;
  const mayDismiss = useCan("dismiss") && issues !== null;
  const open = status === "open" || status === "disputed";
  // A coder may have given up on a finding because it is a false alarm.
  const dismissible = isBlocking(severity) && (open || (status === "sent-back" && finding.issue === blocked));
  const revoke = (): void => act(trpcClient.findings.revoke.mutate({ runId, id }), "Revoked");
  const actions = [
    mayWaive && open && !isBlocking(severity) && { label: "Waive", run: () => ask(waiverQuestion(runId, [id])) },
    mayWaive && open && { label: "Send back", run: () => ask(sendBackQuestion(runId, finding, issues)) },
    mayDismiss && dismissible && { label: "Dismiss", run: () => ask(dismissalQuestion(runId, id)) },
    mayWaive && status === "waived" && { label: "Revoke", run: revoke },
  ];
  return (
    <article aria-label={`Finding ${id}`} className="grid min-w-0 gap-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <SeverityBadge severity={severity} />
        <span className="font-medium">{id}</span>
        <span className="wrap-anywhere min-w-0 flex-1 font-mono caption">
          {placeOf(finding) || (raisedOn ?? "The change as a whole")}
        </span>
        <Badge tone={severity === "S4" && open ? "neutral" : FATE_TONES[status]}>{FATES[status]}</Badge>
      </div>
      <Markdown keepsSpaces>{summary}</Markdown>
      {detail && <Verbatim className="max-h-44">{detail}</Verbatim>}
      {votes.map((vote) => (
        <VoteLine key={vote.judge} vote={vote} />
      ))}
      {ruling && (
        <div className="border-violet/50 border-l-2 pl-3">
          <p className="caption">
            {FATES[status]} by {ruling.by.name} on <Commit hash={ruling.commit} />
            {ruling.repeats && `, as ${ruling.repeats}`}, <Time at={ruling.at} />
          </p>
          <p className="wrap-anywhere whitespace-pre-line">{ruling.text}</p>
        </div>
      )}
      <div className="flex flex-wrap gap-2 empty:hidden">
        <ActionButtons size="sm" actions={actions} />
      </div>
      {dialog}
    </article>
  );
}

export function FindingList({ findings, scope }: { findings: Finding[]; scope: FindingScope }): ReactNode {
  return (
    <div className="min-w-0 divide-y rounded-lg border empty:hidden">
      {findings.map((finding) => (
        <FindingCard key={finding.id} finding={finding} scope={scope} />
      ))}
    </div>
  );
}

export function findingNotes(findings: Finding[], scope: FindingScope): DiffNote[] {
  return findings.map((finding) => ({
    key: finding.id,
    file: finding.file,
    line: finding.line,
    node: <FindingCard finding={finding} scope={scope} />,
  }));
}
