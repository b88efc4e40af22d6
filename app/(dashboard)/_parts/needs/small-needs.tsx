import { useQuery } from "@tanstack/react-query";
import { Ban, Check, FastForward, Play, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { act, trpc, trpcClient } from "@/app/_lib/trpc";
import type { Action } from "@/app/_lib/use-commands";
import { ActForm } from "@/app/_ui/form";
import { Markdown } from "@/app/_ui/markdown";
import { Loaded } from "@/app/_ui/states";
import type { Offers } from "@/server/core/run/inbox/offers";
import type { Need } from "@/server/core/run/state";
import { unpricedModelOf } from "@/server/core/work/budget-alerts";
import { ActionButtons, type Ask, CommentField, type Question } from "../acts";
import { AgentQuestion } from "../agent-question";
import { BlockedIssue } from "../blocked-issue";
import { budgetFields, changeBudgets } from "../budget";
import { RunCauses } from "../check/cause-view";
import { FindingList } from "../finding-card";
import { ForgeNotes } from "../forge-notes";
import { issueActions } from "../issue-actions";
import { reviseAction } from "../revise-plan";
import { Verbatim } from "../text";
import { PriceAnswers } from "../unpriced-models";

export interface NeedProps {
  runId: string;
  need: Need;
  offers: Offers;
  /** Whether the person's role can answer it. */
  allowed: boolean;
  ask: Ask;
}

export function Answers({ allowed, actions }: { allowed: boolean; actions: (Action | false)[] }): ReactNode {
  return <div className="flex flex-wrap gap-2 empty:hidden">{allowed && <ActionButtons actions={actions} />}</div>;
}

export function cancelAction(runId: string, ask: Ask): Action {
  const question: Question = {
    title: "Cancel this run?",
    description: "All of its work stops, for good. What has reached its branch stays there.",
    submit: "Cancel the run",
    success: "Cancelled",
    send: () => trpcClient.runs.cancel.mutate({ runId }),
  };
  return { label: "Cancel run", icon: Ban, danger: true, run: () => ask(question) };
}

export function QuestionNeed(props: NeedProps): ReactNode {
  const { runId, need, offers, allowed } = props;
  if (!need.subject) return <BriefQuestion {...props} />;
  return offers.question && <AgentQuestion runId={runId} question={offers.question} allowed={allowed} />;
}

/** From triage or the readiness check, which a person may overrule. */
function BriefQuestion({ runId, need, offers: { causes }, allowed, ask }: NeedProps): ReactNode {
  const answer = "Go ahead with the brief as it is.";
  const overrule = (): void => act(trpcClient.runs.answer.mutate({ runId, answer, overrule: true }), "Planning");
  const others = [cancelAction(runId, ask), { label: "Plan it anyway", icon: FastForward, run: overrule }];
  return (
    <>
      <Markdown>{causes ? (need.detail.split("\n\n")[0] as string) : need.detail}</Markdown>
      <RunCauses runId={runId} causes={causes} />
      {allowed && (
        <ActForm
          submit="Answer"
          success="Answered"
          send={(fields) => trpcClient.runs.answer.mutate({ runId, answer: fields.text("text") })}
          actions={<ActionButtons actions={others} />}
        >
          <CommentField runId={runId} label="Your answer" />
        </ActForm>
      )}
    </>
  );
}

export function IssueNeed({ runId, need, allowed, ask }: NeedProps): ReactNode {
  const issue = need.issue ?? "";
  return (
    <Loaded query={useQuery(trpc.views.issue.queryOptions({ runId, issue }))}>
      {(view) => (
        <>
          <p className="wrap-anywhere">{view.issue.contract.title}</p>
          <Answers allowed={allowed} actions={issueActions({ runId, view, ask })} />
          <BlockedIssue issue={view.issue} />
          <FindingList
            findings={view.findings.filter(({ severity, status }) => severity === "S1" && status === "open")}
            scope={{ runId, issues: [issue] }}
          />
        </>
      )}
    </Loaded>
  );
}

export function BudgetNeed(props: NeedProps): ReactNode {
  const model = unpricedModelOf(props.need.subject);
  if (!model) return <LowBudget {...props} />;
  return (
    <>
      <p>{props.need.detail}</p>
      {props.allowed && <PriceAnswers model={model} />}
    </>
  );
}

function LowBudget({ runId, need, allowed }: NeedProps): ReactNode {
  const run = useQuery(trpc.views.run.queryOptions({ runId }));
  const budgets = run.data?.head.budgets.filter(({ budget }) => budget === need.subject) ?? [];
  return (
    <Loaded query={run}>
      <p>{need.detail}</p>
      {allowed && (
        <ActForm
          submit="Raise the budget"
          success="Budget raised"
          send={(fields) => changeBudgets(runId, budgets, fields)}
        >
          {budgetFields(budgets, (limit) => limit * 2)}
        </ActForm>
      )}
    </Loaded>
  );
}

export function CacheNeed({ runId, need, allowed }: NeedProps): ReactNode {
  const dismiss = (): void =>
    act(trpcClient.runs.dismissCacheNotice.mutate({ runId, model: need.subject ?? "" }), "Dismissed");
  return (
    <>
      <p className="wrap-anywhere">{need.detail}</p>
      <Answers allowed={allowed} actions={[{ label: "Dismiss", icon: Check, run: dismiss }]} />
    </>
  );
}

export function StoppedNeed({ runId, need, offers, allowed, ask }: NeedProps): ReactNode {
  const retry = (): void => act(trpcClient.runs.retryWork.mutate({ runId, key: need.subject ?? "" }), "Trying again");
  const resume = (): void => act(trpcClient.runs.resume.mutate({ runId }), "Resumed");
  const again =
    need.kind === "stuck"
      ? { label: "Try again", icon: RotateCcw, run: retry }
      : { label: "Resume run", icon: Play, run: resume };
  return (
    <>
      <Verbatim>{need.detail}</Verbatim>
      <Answers
        allowed={allowed}
        actions={[{ ...(offers.revise ? reviseAction(runId, ask) : again), primary: true }, cancelAction(runId, ask)]}
      />
    </>
  );
}

/** A person answers this need on the forge, and the run notices by itself. */
export function ForgeNeed({ runId, need, allowed, ask }: NeedProps): ReactNode {
  return (
    <>
      <p className="wrap-anywhere">{need.detail}</p>
      <ForgeNotes runId={runId} />
      <Answers allowed={allowed} actions={[cancelAction(runId, ask)]} />
    </>
  );
}
