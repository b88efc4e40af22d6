import { Check, CircleHelp, CircleMinus, EyeOff, X } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { plural } from "@/app/_lib/format";
import { Badge, type Tone } from "@/app/_ui/badge";
import { Section } from "@/app/_ui/card";
import { Markdown } from "@/app/_ui/markdown";
import type { CriterionEvidence, IssueEvidence } from "@/server/core/evidence/evidence";
import {
  CRITERION_PROOFS,
  countRed,
  describeRed,
  describeScreenshots,
  describeUnseen,
  describeVerdict,
  isMet,
  issueTitle,
  lineRanges,
  READING_CRITERIA,
} from "@/server/core/evidence/wording";
import type { Proof } from "@/server/core/gates/validation";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { MergeView } from "@/server/views/read-merge";
import { Pointers } from "../../../_parts/decisions";
import { FindingList } from "../../../_parts/finding-card";
import { ValidationList } from "../../../_parts/gates/validation-list";
import { Screenshots } from "../../../_parts/screenshots";
import { StatusBadge } from "../../../_parts/status";
import { Code, Commit, codes, Facts, Fold, FoldCard } from "../../../_parts/text";
import { useFindingScope, useRun } from "../run-context";
import { AgentsWords, Amendments, WhatChanged } from "./what-changed";

const PROOF_TONES: Record<CriterionEvidence["proof"], Tone> = {
  "red-green": "success",
  weak: "warning",
  unproven: "neutral",
  "no-test": "neutral",
};
/** In a longer report, only an issue with something amiss is open. */
const OPEN_UP_TO = 12;

function Criterion({ criterion }: { criterion: CriterionEvidence }): ReactNode {
  const { text, request, met, exception, evidence, test, proof, supersededBy, changedSince, look } = criterion;
  const unseen = describeUnseen(criterion);
  const verdict = describeVerdict(criterion);
  const [Icon, colour] = supersededBy
    ? [CircleMinus, "text-muted"]
    : met === false
      ? [X, "text-danger"]
      : isMet(criterion)
        ? [Check, "text-success"]
        : [CircleHelp, "text-warning"];
  return (
    <li className="flex gap-2.5">
      <Icon role="img" aria-label={verdict} className={`mt-0.5 ${colour}`} />
      <div className="grid min-w-0 flex-1 grid-cols-1 gap-1">
        {request && <p className="caption">Requested, {request}</p>}
        <Markdown keepsSpaces className={supersededBy ? "text-muted line-through" : undefined}>
          {text}
        </Markdown>
        {(supersededBy || exception !== null || changedSince.length > 0) && (
          <p className="wrap-anywhere whitespace-pre-wrap caption">{`${verdict}. ${exception ?? ""}`.trim()}</p>
        )}
        {test && (
          <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <Badge tone={PROOF_TONES[proof]}>{CRITERION_PROOFS[proof]}</Badge>
            <span className="wrap-anywhere font-mono caption">{test}</span>
          </p>
        )}
        {evidence && (
          <Markdown keepsSpaces className="caption">
            {evidence}
          </Markdown>
        )}
        {unseen && (
          <p className="flex gap-1.5 text-warning text-xs">
            <EyeOff className="mt-px size-3.5" /> {unseen}
          </p>
        )}
        {look && look.screenshots.length > 0 && (
          <figure className="grid grid-cols-1 gap-1 pt-1">
            <figcaption className="font-medium caption">{describeScreenshots(look)}</figcaption>
            <Screenshots shots={look.screenshots} />
          </figure>
        )}
      </div>
    </li>
  );
}

function IssueReport({ issue, open }: { issue: IssueEvidence; open: boolean }): ReactNode {
  const { runId } = useRun();
  const { key, status, shipped, criteria, attempts, retires } = issue;
  const standing = criteria.filter(({ supersededBy }) => !supersededBy).length;
  const met = criteria.filter(isMet).length;
  const excepted = criteria.filter(({ supersededBy, exception }) => !supersededBy && exception !== null).length;
  const tally = `${met} of ${standing} met${excepted > 0 ? `, ${excepted} with an exception` : ""}`;
  const summary = (
    <>
      <span className="min-w-0 flex-1 truncate font-medium">{issueTitle(issue)}</span>
      {shipped ? <span className="shrink-0 caption">{tally}</span> : <StatusBadge status={status} />}
    </>
  );
  return (
    <FoldCard summary={summary} open={shipped && (open || met < standing || criteria.some(describeUnseen))}>
      <ul className="grid gap-3">
        {criteria.map((criterion) => (
          <Criterion key={criterion.request ?? criterion.text} criterion={criterion} />
        ))}
      </ul>
      <div className="grid grid-cols-1 gap-2 border-t pt-3 caption">
        <Facts facts={[["Retires", codes(retires)]]} className="empty:hidden" />
        <Link href={issuePath(runId, key)} className="link justify-self-start">
          {key}, {plural(attempts, "attempt")}
        </Link>
      </div>
    </FoldCard>
  );
}

function RedProof({ status, tests }: Pick<Proof["red"], "status" | "tests">): ReactNode {
  if (tests.length === 0) return <p className="caption">{describeRed(status, tests)}.</p>;
  return (
    <Fold summary={`${describeRed(status, tests)}: ${countRed(tests)}`} className="caption">
      <p className="flex flex-wrap gap-1 pt-2 pl-5.5">{codes(tests)}</p>
    </Fold>
  );
}

export function Report({ view: { evidence, validations, ended } }: { view: MergeView }): ReactNode {
  const scope = useFindingScope();
  const { commits, gates, notChecked, findings, issues, coverage, red } = evidence;
  const { runId } = scope;
  const rerun = commits && !ended ? { commit: commits.head, issue: null } : undefined;
  return (
    <>
      <WhatChanged evidence={evidence} />
      <Section title="Where to look">
        <Pointers evidence={evidence} />
      </Section>
      <Amendments evidence={evidence} />
      <AgentsWords title="Assumptions" words={evidence.assumptions} />
      <Section title="Not checked" description={notChecked.length === 0 && "Every check that applies was made."}>
        <ul className="wrap-anywhere grid list-disc gap-1 pl-5 marker:text-muted empty:hidden">
          {notChecked.map((gap) => (
            <li key={gap}>{gap}</li>
          ))}
          {coverage?.uncovered.map(({ file, lines }) => (
            <li key={`${file} ${lines[0]}`}>
              No test runs <Code>{`${file}:${lineRanges(lines)}`}</Code>.
            </li>
          ))}
        </ul>
      </Section>
      <AgentsWords title="What coders could not check" words={evidence.codersUnchecked} />
      <Section title={<>Gates on {commits && <Commit hash={commits.head} />}</>}>
        <ValidationList
          validations={validations.filter(({ number }) => gates.some(({ validation }) => validation === number))}
          scope={{ runId, rerun }}
        />
        {red && <RedProof status={red.status} tests={red.tests} />}
        {red?.unloaded?.length ? <RedProof status="weak" tests={red.unloaded} /> : null}
      </Section>
      <Section title="Findings and waivers" description={findings.length === 0 && "No finding was raised."}>
        <FindingList findings={findings} scope={scope} />
      </Section>
      <Section title="Criteria" description={READING_CRITERIA}>
        {issues.map((issue) => (
          <IssueReport key={issue.key} issue={issue} open={issues.length <= OPEN_UP_TO} />
        ))}
      </Section>
    </>
  );
}
