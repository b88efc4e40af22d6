import { CircleAlert, Eye, GitMerge, PenLine } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "@/app/_lib/format";
import { trpcClient } from "@/app/_lib/trpc";
import type { Action } from "@/app/_lib/use-commands";
import { useCan, useMe } from "@/app/_lib/use-me";
import { Callout } from "@/app/_ui/callout";
import { CopyField } from "@/app/_ui/copy-field";
import type { Evidence } from "@/server/core/evidence/evidence";
import { nothingAmiss, shortCommit } from "@/server/core/evidence/wording";
import type { Finding } from "@/server/core/run/findings/state";
import type { MergeView } from "@/server/views/read-merge";
import type { PlanVersion } from "@/server/views/read-plan";
import { type Ask, TextField } from "./acts";

// Signing a plan and approving a merge, which both the inbox and the run's own pages show.

export function signAction({ runId, plan, ask }: { runId: string; plan: PlanVersion; ask: Ask }): Action | false {
  const { version, draft, doubts, standing } = plan;
  const run = (): void =>
    ask({
      title: `Sign version ${version} of the plan?`,
      description: `Coders start on its ${plural(draft.issues.length, "issue")}. The contracts and gates are frozen until someone signs another version.`,
      fields: doubts.length > 0 && <Callout tone="warning">{doubts.join("\n\n")}</Callout>,
      submit: "Sign",
      success: "Signed",
      send: () => trpcClient.plans.sign.mutate({ runId, version }),
    });
  return standing === "signable" && { label: "Sign the plan", icon: PenLine, keys: "s", primary: true, run };
}

function Waivers({ findings }: { findings: Finding[] }): ReactNode {
  return (
    <>
      <ul aria-label="Findings to waive" className="max-h-60 divide-y overflow-y-auto rounded-lg border">
        {findings.map(({ id, summary }) => (
          <li key={id} className="wrap-anywhere px-3 py-2">
            <span className="font-medium">{id}</span> {summary}
          </li>
        ))}
      </ul>
      <TextField label="Reason" placeholder="Why can this ship as it is?" />
    </>
  );
}

export function useApproval({ runId, view, ask }: { runId: string; view?: MergeView; ask: Ask }): Action | false {
  const me = useMe();
  const mayWaive = useCan("waive");
  if (!view) return false;
  const { commits, obstacle, defaultBranch } = view.evidence;
  const ids = view.waivable.map(({ id }) => id);
  const waives = mayWaive && ids.length > 0;
  const given = view.approvals.some(({ by }) => by.id === me.id);
  const isDue = !obstacle && (view.manualMerge !== null || (!given && view.approvalsMissing > 0));
  if (!commits || !(isDue || waives)) return false;
  const merges =
    view.approvalsMissing > 1
      ? `It merges into ${defaultBranch} once a second person has approved it too.`
      : `This commit, exactly as it was tested, merges into ${defaultBranch}.`;
  const run = (): void =>
    ask({
      title: `Approve ${shortCommit(commits.head)}?`,
      description: waives ? `${merges} You also waive ${plural(ids.length, "finding")}, in your name.` : merges,
      fields: waives && <Waivers findings={view.waivable} />,
      submit: "Approve",
      success: "Approved",
      send: ({ text }) =>
        trpcClient.runs.approve.mutate({
          runId,
          commit: commits.head,
          waive: waives ? { ids, reason: text("text") } : undefined,
        }),
    });
  const label = waives ? "Waive and approve" : view.manualMerge ? "Try the merge again" : "Approve the merge";
  return { label, icon: GitMerge, keys: "a", primary: true, run };
}

export function ManualMerge({ view: { manualMerge, ended } }: { view: MergeView }): ReactNode {
  if (!manualMerge || ended) return null;
  return (
    <div className="grid gap-2">
      <Callout tone="warning">{manualMerge.reason}</Callout>
      <CopyField label="Command that finishes the merge" value={manualMerge.command} />
    </div>
  );
}

export function Pointers({ evidence }: { evidence: Evidence }): ReactNode {
  const { pointers } = evidence;
  if (pointers.length === 0) return <Callout tone="success">{nothingAmiss(evidence)}</Callout>;
  return (
    <ul className="divide-y rounded-lg border">
      {pointers.map(({ level, text }) => (
        <li key={text} className="flex gap-2.5 px-4 py-2.5">
          {level === "blocking" ? (
            <CircleAlert role="img" aria-label="Blocks the merge" className="mt-0.5 text-danger" />
          ) : (
            <Eye className="mt-0.5 text-warning" />
          )}
          <span className="wrap-anywhere line-clamp-3 min-w-0">{text}</span>
        </li>
      ))}
    </ul>
  );
}
