"use client";

import { useQuery } from "@tanstack/react-query";
import { Download, GitMerge } from "lucide-react";
import type { ReactNode } from "react";
import { formatPercent, plural } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { useCommands } from "@/app/_lib/use-commands";
import { useCan } from "@/app/_lib/use-me";
import { useUrlState } from "@/app/_lib/use-url-state";
import { ButtonLink } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Section } from "@/app/_ui/card";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { Segmented } from "@/app/_ui/tabs";
import { describeTestFiles } from "@/server/core/gates/reports/test-file-count";
import type { MergeView } from "@/server/views/read-merge";
import { ActionButtons, useQuestion } from "../../../_parts/acts";
import { ManualMerge, useApproval } from "../../../_parts/decisions";
import { DiffView } from "../../../_parts/diff/diff-view";
import { findingNotes } from "../../../_parts/finding-card";
import { ForgeNotes } from "../../../_parts/forge-notes";
import { Code, Commit, codes, Facts, spent } from "../../../_parts/text";
import { Columns } from "../columns";
import { useFindingScope, useRun } from "../run-context";
import { Preview } from "./preview";
import { Report } from "./report";
import { useReview } from "./use-review";

interface MergeProps {
  view: MergeView;
  commits: { base: string; head: string };
}

function describeCoverage({ covered, changed }: { covered: number; changed: number }): string {
  return `${formatPercent(changed ? covered / changed : null)} of ${plural(changed, "changed line")}`;
}

function Summary({ view: { evidence, approvals }, commits }: MergeProps): ReactNode {
  const { runId } = useRun();
  const { branch, defaultBranch, signed, issues, coverage, testFiles, newDependencies, cost } = evidence;
  const estimated = cost.estimatedCalls > 0 ? ` (${plural(cost.estimatedCalls, "call")} estimated)` : "";
  return (
    <Section title="At a glance">
      <Facts
        facts={[
          ["Branch", <Code key="branch">{branch}</Code>],
          ["Head", <Commit key="head" hash={commits.head} />],
          ["Into", [<Code key="into">{defaultBranch}</Code>, " at ", <Commit key="base" hash={commits.base} />]],
          ["Issues", `${issues.filter(({ shipped }) => shipped).length} of ${issues.length} merged`],
          ["Test files", testFiles && describeTestFiles(testFiles, 0)],
          ["Coverage", coverage ? describeCoverage(coverage) : "Unknown"],
          ["Dependencies", codes(newDependencies) || (evidence.red ? "None added" : "Not checked yet")],
          ["Cost", spent({ tokens: cost.tokens, costUsd: cost.usd }) + estimated],
          ["Signed by", signed && `${signed.by}, version ${signed.version}`],
          ["Approved by", approvals.map(({ by }) => by.name).join(", ")],
        ]}
      />
      <a href={`/api/runs/${runId}/evidence`} download className="link mt-1 flex items-center gap-1.5 self-start">
        <Download className="size-3.5" /> The report as Markdown
      </a>
    </Section>
  );
}

function Standing({ view }: { view: MergeView }): ReactNode {
  const { ended, evidence, approvals, approvalsMissing, manualMerge, waivable } = view;
  if (ended?.how === "merged") return <Callout tone="success">Merged into {evidence.defaultBranch}.</Callout>;
  if (waivable.length > 0)
    return (
      <Callout tone="warning">
        Only {plural(waivable.length, "S3 finding")} left. Waive {waivable.length > 1 ? "them" : "it"} as you approve,
        or send {waivable.length > 1 ? "one" : "it"} back.
      </Callout>
    );
  if (evidence.obstacle)
    return (
      <Callout tone={ended ? "neutral" : "warning"}>
        {ended ? evidence.obstacle : `Not ready to approve. ${evidence.obstacle}`}
      </Callout>
    );
  if (manualMerge) return <ManualMerge view={view} />;
  if (approvals.length === 0) return null;
  return (
    <Callout tone="accent">
      {approvalsMissing > 0
        ? `${approvals[0]?.by.name} has approved. A second person must too.`
        : "Approved, and being merged."}
    </Callout>
  );
}

function Merge({ view, commits }: MergeProps): ReactNode {
  const scope = useFindingScope();
  const { runId } = scope;
  const [show, setShow] = useUrlState("show", "evidence");
  const [dialog, ask] = useQuestion();
  const review = useReview({ commit: commits.head, ask });
  const approve = useApproval({ runId, view, ask });
  const decides = useCan("approve") && !view.ended;
  const actions = decides ? [review.requestChanges, approve] : [];
  useCommands("Merge", actions);
  // A finding that was fixed, or whose code has gone, points at lines that are no longer there.
  const standing = view.evidence.findings.filter(({ status }) => status !== "fixed" && status !== "superseded");
  const range = { runId, from: commits.base, to: commits.head };
  const lines = useQuery(trpc.views.findingLines.queryOptions(range, { enabled: show === "diff" })).data;
  const placed = standing.map((finding) => ({ ...finding, line: lines?.[finding.id] ?? undefined }));
  const top = (
    <div className="grid grid-cols-1 gap-4">
      <div className="flex flex-wrap items-center gap-2">
        <Segmented
          label="Show"
          value={show}
          onChange={setShow}
          className="mr-auto"
          options={{ evidence: "Evidence", diff: "Diff" }}
        />
        <ActionButtons actions={actions} />
      </div>
      <Standing view={view} />
      <ForgeNotes runId={runId} />
      {!view.ended && <Preview runId={runId} head={commits.head} />}
      {dialog}
    </div>
  );
  return (
    <Columns sidebar={show !== "diff" && <Summary view={view} commits={commits} />}>
      {top}
      {show === "diff" ? (
        <DiffView
          range={range}
          notes={[...findingNotes(placed, scope), ...(decides ? review.notes : [])]}
          onComment={decides ? review.comment : undefined}
        />
      ) : (
        <Report view={view} />
      )}
    </Columns>
  );
}

export default function MergePage(): ReactNode {
  const { runId } = useRun();
  return (
    <Loaded query={useQuery(trpc.views.merge.queryOptions({ runId }))}>
      {(view) =>
        view.evidence.commits ? (
          <Merge view={view} commits={view.evidence.commits} />
        ) : (
          <EmptyState
            icon={GitMerge}
            title="Nothing to merge yet"
            action={<ButtonLink href={`/runs/${runId}`}>See the activity</ButtonLink>}
          >
            The evidence and the diff appear once an issue has passed its gates and its review, and is in the run's
            branch.
          </EmptyState>
        )
      }
    </Loaded>
  );
}
