"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ListTree, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { act, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCommands } from "@/app/_lib/use-commands";
import { useCan } from "@/app/_lib/use-me";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Badge, type Tone } from "@/app/_ui/badge";
import { ButtonLink } from "@/app/_ui/button";
import { Card } from "@/app/_ui/card";
import { Select } from "@/app/_ui/inputs";
import { Markdown } from "@/app/_ui/markdown";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { Segmented } from "@/app/_ui/tabs";
import { causesOf } from "@/server/core/check/cause";
import { messagesToPlanner } from "@/server/core/run/amendments/lookup";
import type { PlanStanding, PlanVersion, PlanView } from "@/server/views/read-plan";
import { ActionButtons, useQuestion } from "../../../_parts/acts";
import { Doubts } from "../../../_parts/check/cause-view";
import { signAction } from "../../../_parts/decisions";
import { RefusedHosts } from "../../../_parts/refused-host";
import { Columns } from "../columns";
import { useRun } from "../run-context";
import { PlanChanges } from "./plan-changes";
import { PlanDocument } from "./plan-document";
import { PlanBudget, PlanTalk } from "./plan-sidebar";

const STANDINGS: Record<PlanStanding, [string, Tone]> = {
  signed: ["Signed", "success"],
  signable: ["Ready to sign", "accent"],
  checking: ["Being checked", "warning"],
  discarded: ["Discarded", "neutral"],
  replaced: ["Replaced", "neutral"],
};

function Brief({ view: { brief, amendments } }: { view: PlanView }): ReactNode {
  const answers = amendments.flatMap(({ issue, question, text }) =>
    question && !issue ? { question, answer: text } : [],
  );
  return (
    <Card className="grid grid-cols-1 gap-4 p-5">
      <Markdown>{brief}</Markdown>
      {answers.map(({ question, answer }) => (
        <div key={question + answer} className="border-t pt-4">
          <Markdown className="text-muted">{question}</Markdown>
          <Markdown>{answer}</Markdown>
        </div>
      ))}
    </Card>
  );
}

function Version({ view, plan }: { view: PlanView; plan: PlanVersion }): ReactNode {
  const { runId, head } = useRun();
  const [show, setShow] = useUrlState("show", "plan");
  const [, setVersion] = useUrlState("version");
  const [dialog, ask] = useQuestion();
  const latest = view.versions.findLast(({ standing }) => standing !== "discarded")?.version;
  const signs = useCan("sign") && head.endedAt === null;
  const editable = signs && plan.version === latest && !view.planning ? { ...plan, runId } : null;
  const discardable = signs && view.signed !== null && (view.planning || latest !== view.signed.version);
  const shown = { version: view.versions.length, messages: messagesToPlanner(view).length };
  const actions = [
    discardable && {
      label: "Keep the signed plan",
      icon: Undo2,
      run: () => act(trpcClient.plans.discard.mutate({ runId, shown }), "Discarded"),
    },
    signs && signAction({ runId, plan, ask }),
  ];
  useCommands("Plan", actions);
  const [standing, tone] = STANDINGS[plan.standing];
  const views = { plan: "Plan", changes: Boolean(plan.previous) && "Changes", brief: "Brief" };
  const sidebar = (
    <>
      <PlanBudget plan={plan} />
      <PlanTalk view={view} />
    </>
  );
  return (
    <Columns sidebar={sidebar}>
      <div className="flex flex-wrap items-center gap-2">
        <Segmented label="Show" value={show} onChange={setShow} options={views} />
        <Select
          aria-label="Version"
          options={view.versions.map(({ version }) => [String(version), `Version ${version}`])}
          value={String(plan.version)}
          onValue={(next) => setVersion(Number(next) === latest ? "" : next)}
        />
        <Badge tone={tone}>{standing}</Badge>
        <span className="flex-1" />
        <ActionButtons actions={actions} />
      </div>
      <Doubts runId={runId} text={plan.doubts.join("\n\n")} causes={causesOf(plan.onBase?.problems ?? [])} />
      {plan.doubts.length > 0 && <RefusedHosts runId={runId} hosts={head.refusedHosts} />}
      {show === "brief" ? (
        <Brief view={view} />
      ) : show === "changes" && plan.previous ? (
        <div className="grid grid-cols-1 gap-3">
          <PlanChanges before={plan.previous} after={plan} />
        </div>
      ) : (
        <PlanDocument view={view} plan={plan} editable={editable} ask={ask} />
      )}
      {dialog}
    </Columns>
  );
}

export default function PlanPage(): ReactNode {
  const { runId, head } = useRun();
  const [version] = useUrlState("version");
  const shown = { runId, version: Number.parseInt(version, 10) || undefined };
  const query = useQuery(trpc.views.plan.queryOptions(shown, { placeholderData: keepPreviousData }));
  return (
    <Loaded query={query}>
      {(view) =>
        view.plan ? (
          <Version view={view} plan={view.plan} />
        ) : (
          <div className="mx-auto w-full max-w-3xl p-4 pt-0">
            <EmptyState
              icon={ListTree}
              title={head.status === "planning" ? "The planner is at work" : "There is no plan yet"}
              action={<ButtonLink href={`/runs/${runId}`}>See the activity</ButtonLink>}
            >
              The plan for this brief appears here as soon as it is proposed.
            </EmptyState>
            <Brief view={view} />
          </div>
        )
      }
    </Loaded>
  );
}
