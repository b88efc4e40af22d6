import { useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { plural } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { useCommands } from "@/app/_lib/use-commands";
import { useCan } from "@/app/_lib/use-me";
import { Markdown } from "@/app/_ui/markdown";
import { Loaded } from "@/app/_ui/states";
import type { MergeView } from "@/server/views/read-merge";
import { Doubts } from "../check/cause-view";
import { ContractBody } from "../contract-body";
import { CostRange } from "../cost-range";
import { ManualMerge, Pointers, signAction, useApproval } from "../decisions";
import { FindingList, type FindingScope, waiverQuestion } from "../finding-card";
import { ForgeNotes } from "../forge-notes";
import { reviseAction } from "../revise-plan";
import { StatusIcon } from "../status";
import { Commit, codes, Facts, Fold } from "../text";
import { Answers, type NeedProps } from "./small-needs";

function findingScope(runId: string, { ended, evidence }: MergeView): FindingScope {
  const keys = evidence.issues.filter(({ status }) => status !== "dropped").map(({ key }) => key);
  return { runId, issues: ended ? null : keys };
}

export function SignNeed({ runId, need, offers, allowed, ask }: NeedProps): ReactNode {
  const query = useQuery(trpc.views.plan.queryOptions({ runId, version: Number(need.subject) }));
  const plan = query.data?.plan;
  const sign = allowed && !!plan && signAction({ runId, plan, ask });
  const router = useRouter();
  const edit = { label: "Edit the plan", icon: Pencil, run: () => router.push(`/runs/${runId}/plan`) };
  useCommands("Inbox", [sign]);
  return (
    <Loaded query={query}>
      {plan && (
        <>
          <Doubts runId={runId} text={need.detail} causes={offers.causes} />
          <Markdown>{plan.draft.summary}</Markdown>
          <ul className="divide-y rounded-lg border">
            {plan.draft.issues.map((contract) => (
              <li key={contract.key}>
                <Fold
                  className="h-9 px-3"
                  summary={
                    <>
                      <span className="min-w-0 flex-1 truncate">{contract.title}</span>
                      <span className="max-w-1/3 truncate font-mono caption">{contract.key}</span>
                    </>
                  }
                >
                  <div className="px-3 pb-3 pl-8.5">
                    <ContractBody contract={contract} />
                  </div>
                </Fold>
              </li>
            ))}
          </ul>
          <Facts
            facts={[
              ["Expected cost", plan.expectedCost && <CostRange cost={plan.expectedCost} budgetUsd={plan.budgetUsd} />],
              ["Gates", codes(plan.settings.gates.map(({ name }) => name))],
              ["Retires tests", codes(plan.draft.issues.flatMap(({ retires }) => retires))],
              ["Warnings", plan.analysis?.warnings.join(" ")],
            ]}
          />
          <Answers allowed={allowed} actions={[sign, reviseAction(runId, ask), edit]} />
        </>
      )}
    </Loaded>
  );
}

export function FindingsNeed({ runId, need, allowed, ask }: NeedProps): ReactNode {
  const query = useQuery(trpc.views.merge.queryOptions({ runId }));
  const approval = useApproval({ runId, view: query.data, ask });
  const approve = useCan("approve") && need.kind === "waivers" && approval;
  const router = useRouter();
  const read = approve && { label: "Read the evidence", run: () => router.push(`/runs/${runId}/merge`) };
  useCommands("Inbox", [approve]);
  return (
    <Loaded query={query}>
      {(view) => {
        const findings = view.evidence.findings.filter(({ id, severity, status }) =>
          need.kind === "finding" ? id === need.subject : severity === "S3" && status === "open",
        );
        const ids = findings.map(({ id }) => id);
        const waiveAll = { label: `Waive all ${ids.length}`, run: () => ask(waiverQuestion(runId, ids)) };
        return (
          <>
            <FindingList findings={findings} scope={findingScope(runId, view)} />
            {approve && <Pointers evidence={view.evidence} />}
            <Answers allowed={allowed} actions={[approve, read, ids.length > 1 && waiveAll]} />
          </>
        );
      }}
    </Loaded>
  );
}

export function MergeNeed({ runId, allowed, ask }: NeedProps): ReactNode {
  const query = useQuery(trpc.views.merge.queryOptions({ runId }));
  const approve = useApproval({ runId, view: query.data, ask });
  useCommands("Inbox", [allowed && approve]);
  return (
    <Loaded query={query}>
      {(view) => {
        const { commits, gates, issues, notChecked } = view.evidence;
        const gateMarks = gates.map(({ gate, status }) => (
          <span key={gate} className="mr-2 flex items-center gap-1">
            <StatusIcon status={status} className="size-3.5" /> {gate}
          </span>
        ));
        return (
          <>
            <ManualMerge view={view} />
            <ForgeNotes runId={runId} />
            <Facts
              facts={[
                ["Commit", commits && <Commit key="head" hash={commits.head} />],
                ["Merged", `${issues.filter(({ shipped }) => shipped).length} of ${plural(issues.length, "issue")}`],
                ["Gates", gateMarks],
                ["Not checked", notChecked.join(" ")],
                ["Approved by", view.approvals.map(({ by }) => by.name).join(", ")],
              ]}
            />
            <Pointers evidence={view.evidence} />
            <Answers allowed={allowed} actions={[approve]} />
          </>
        );
      }}
    </Loaded>
  );
}
