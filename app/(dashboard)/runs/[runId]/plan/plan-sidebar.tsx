import type { ReactNode } from "react";
import { formatCount, formatUsd } from "@/app/_lib/format";
import { trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { Section } from "@/app/_ui/card";
import { ActForm } from "@/app/_ui/form";
import { messagesToPlanner } from "@/server/core/run/amendments/lookup";
import type { PlanVersion, PlanView } from "@/server/views/read-plan";
import { CommentField } from "../../../_parts/acts";
import { CostRange } from "../../../_parts/cost-range";
import { RemarkItem } from "../../../_parts/remark";
import { StatusIcon } from "../../../_parts/status";
import { Facts, spent } from "../../../_parts/text";
import { useRun } from "../run-context";

export function PlanBudget({ plan }: { plan: PlanVersion }): ReactNode {
  const { head } = useRun();
  const { settings, analysis } = plan;
  const limit = (name: string): number => head.budgets.find(({ budget }) => budget === name)?.limit ?? 0;
  const tokens = `${formatCount(limit("run:tokens"))} tokens`;
  const budget =
    head.costUsd === null
      ? `${tokens}. Calls without a price count in tokens only`
      : `${tokens} or ${formatUsd(limit("run:usd"))}`;
  return (
    <Section title="Cost">
      <Facts
        facts={[
          ["Expected", plan.expectedCost && <CostRange cost={plan.expectedCost} budgetUsd={limit("run:usd")} />],
          ["Budget", budget],
          ["Spent", spent(head)],
          ["Coders", `Up to ${settings.limits.parallel} at once`],
          ["Critical path", analysis?.schedule.criticalPath.join(" → ")],
        ]}
      />
    </Section>
  );
}

export function PlanTalk({ view: { versions, amendments, planning, signed } }: { view: PlanView }): ReactNode {
  const { runId, head } = useRun();
  const remarks = [
    ...versions.map(({ version, author, at, summary }) => ({
      name: author?.name ?? "Planner",
      at,
      note: `${author ? "wrote" : "proposed"} version ${version}`,
      text: author || version === 1 ? "" : summary,
    })),
    ...messagesToPlanner({ amendments }).map(({ by, at, text }) => ({ name: by.name, at, text, note: undefined })),
    ...(signed ? [{ name: signed.by.name, at: signed.at, note: `signed version ${signed.version}`, text: "" }] : []),
  ].sort((a, b) => a.at - b.at);
  return (
    <Section title="Talk it over">
      <ol className="grid gap-3">
        {remarks.map((remark) => (
          <RemarkItem key={`${remark.at} ${remark.note}`} {...remark} />
        ))}
      </ol>
      {planning && (
        <p className="flex items-center gap-2 text-muted">
          <StatusIcon status="running" /> The planner is working on a new version.
        </p>
      )}
      {useCan("sign") && head.endedAt === null && (
        <ActForm
          submit={signed ? "Plan again" : "Send"}
          send={(fields) => trpcClient.plans.revise.mutate({ runId, message: fields.text("text") })}
        >
          <CommentField
            runId={runId}
            label="Message to the planner"
            placeholder={
              signed ? "The signed plan stays in force until you sign the new one." : "What should be different?"
            }
          />
        </ActForm>
      )}
    </Section>
  );
}
