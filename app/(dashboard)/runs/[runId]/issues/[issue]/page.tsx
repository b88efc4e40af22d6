"use client";

import { useQuery } from "@tanstack/react-query";
import { Coins } from "lucide-react";
import Link from "next/link";
import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { sentence } from "@/app/_lib/format";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { useCommands } from "@/app/_lib/use-commands";
import { useCan } from "@/app/_lib/use-me";
import { Card, Section } from "@/app/_ui/card";
import { ActForm } from "@/app/_ui/form";
import { Menu } from "@/app/_ui/menu";
import { Loaded } from "@/app/_ui/states";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { IssueView } from "@/server/views/read-issue";
import { IssueKnowledge } from "../../../../_library/issue-parts";
import { ActionButtons, CommentField, useQuestion } from "../../../../_parts/acts";
import { AgentQuestion } from "../../../../_parts/agent-question";
import { BlockedIssue } from "../../../../_parts/blocked-issue";
import { budgetQuestion } from "../../../../_parts/budget";
import { ContractBody } from "../../../../_parts/contract-body";
import { FindingList } from "../../../../_parts/finding-card";
import { issueActions } from "../../../../_parts/issue-actions";
import { RefusedHosts } from "../../../../_parts/refused-host";
import { RemarkItem } from "../../../../_parts/remark";
import { StatusBadge, StatusIcon } from "../../../../_parts/status";
import { Facts, spent } from "../../../../_parts/text";
import { Columns } from "../../columns";
import { useFindingScope, useRun } from "../../run-context";
import { Amendments, Dropped, PastQuestions } from "./amendments";
import { AttemptCard } from "./attempt-card";

const UNCONFINED = "Its coder may change any file that is neither protected nor claimed by another unfinished issue.";

function IssueSidebar({ view: { issue, dependents } }: { view: IssueView }): ReactNode {
  const { runId, issues } = useRun();
  const { key, kind } = issue.contract;
  const summary = issues[key];
  const links = (keys: string[]): ReactNode =>
    keys.length > 0 &&
    keys.map((other) => (
      <Link key={other} href={issuePath(runId, other)} className="mr-2 flex min-h-6 items-center gap-1 hover:underline">
        <StatusIcon status={issues[other]?.status ?? "waiting"} className="size-3.5" />
        {other}
      </Link>
    ));
  return (
    <>
      <Facts
        className="items-center"
        facts={[
          ["Status", summary && <StatusBadge key="status" status={summary.status} />],
          ["Kind", issue.isUnplanned ? "Asked for, outside the plan" : sentence(kind)],
          ["Spent", summary && spent(summary)],
          ["Builds on", links(issue.after)],
          ["Needed by", links(dependents)],
        ]}
      />
      <Section title="Comments" description={issue.comments.length === 0 && "For your team. Agents do not read them."}>
        <ol className="grid gap-3 empty:hidden">
          {issue.comments.map(({ by, ...remark }) => (
            <RemarkItem key={`${remark.at} ${by.id}`} name={by.name} {...remark} />
          ))}
        </ol>
        {useCan("comment") && (
          <ActForm
            submit="Comment"
            send={(fields) => trpcClient.issues.comment.mutate({ runId, issue: key, text: fields.text("text") })}
          >
            <CommentField runId={runId} label="Add a comment" />
          </ActForm>
        )}
      </Section>
    </>
  );
}

function Issue({ view }: { view: IssueView }): ReactNode {
  const { runId, head } = useRun();
  const scope = useFindingScope();
  const [dialog, ask] = useQuestion();
  const { issue, findings, budgets, openQuestion } = view;
  const { key, title } = issue.contract;
  const isRequested = view.amendments.some(({ kind }) => kind === "request");
  const steers = useCan("steer") && head.endedAt === null;
  const raise = { label: "Change its budget", icon: Coins, run: () => ask(budgetQuestion(runId, budgets)) };
  const actions = steers ? [...issueActions({ runId, view, ask }), raise] : [];
  const shown = Math.min(issue.block ? 4 : 2, actions.length - 1);
  useCommands("This issue", actions);
  return (
    <Columns sidebar={<IssueSidebar view={view} />}>
      <div className="flex flex-wrap items-center gap-2">
        <div className="wrap-anywhere min-w-0 flex-1 basis-72">
          <p className="font-mono caption">{key}</p>
          <h2 className="font-semibold text-lg tracking-tight">{title}</h2>
        </div>
        <ActionButtons size="sm" actions={actions.slice(0, shown)} />
        <Menu label="Issue actions" items={actions.slice(shown)} />
      </div>
      <Dropped issue={issue} />
      {openQuestion && head.endedAt === null && (
        <Section title="The coder has a question">
          <Card className="p-4">
            <AgentQuestion key={openQuestion.id} runId={runId} question={openQuestion} allowed={steers} />
          </Card>
        </Section>
      )}
      <RefusedHosts runId={runId} issue={key} hosts={view.offers.hosts} />
      <BlockedIssue issue={issue} />
      <Section title="Contract" description={issue.isUnplanned && isRequested && UNCONFINED}>
        <ContractBody contract={issue.contract} granted={issue.granted} />
      </Section>
      <Amendments view={view} />
      <PastQuestions view={view} />
      <IssueKnowledge runId={runId} issue={issue} />
      {findings.length > 0 && (
        <Section title="Findings">
          <FindingList findings={findings} scope={{ ...scope, blocked: issue.block ? key : undefined }} />
        </Section>
      )}
      <Section title="Attempts" description={issue.attempts.length === 0 && "No coder has started on it."}>
        {issue.attempts.toReversed().map((attempt) => (
          <AttemptCard key={attempt.number} view={view} attempt={attempt} />
        ))}
      </Section>
      {dialog}
    </Columns>
  );
}

export default function IssuePage(): ReactNode {
  const { runId, issue } = useParams<{ runId: string; issue: string }>();
  return (
    <Loaded query={useQuery(trpc.views.issue.queryOptions({ runId, issue }))}>{(view) => <Issue view={view} />}</Loaded>
  );
}
