import { Pencil, Plus, Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { plural, sentence } from "@/app/_lib/format";
import { Badge } from "@/app/_ui/badge";
import { Button, IconButton } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Card, Section } from "@/app/_ui/card";
import { Markdown } from "@/app/_ui/markdown";
import type { PlanVersion, PlanView } from "@/server/views/read-plan";
import type { Ask } from "../../../_parts/acts";
import { ContractBody } from "../../../_parts/contract-body";
import { IssueGraph } from "../../../_parts/issue-graph";
import { useRun } from "../run-context";
import { contractQuestion, type Editable, removalQuestion, restoreQuestion } from "./edit-plan";
import { PlanReview } from "./plan-review";
import { PlanSettings } from "./plan-settings";
import { UngatedChecks } from "./ungated-checks";

interface DocumentProps {
  view: PlanView;
  plan: PlanVersion;
  /** Null where this version cannot be edited, or not by this person. */
  editable: Editable | null;
  ask: Ask;
}

export function PlanDocument({ view, plan, editable, ask }: DocumentProps): ReactNode {
  const { draft, analysis } = plan;
  const { issues } = useRun();
  const isOpen = (key: string): boolean => issues[key]?.status !== "merged";
  const graphed = draft.issues.map((issue) => ({
    ...issue,
    after: analysis?.schedule.after[issue.key] ?? issue.dependsOn,
  }));
  const add = editable && (
    <Button size="sm" icon={Plus} onClick={() => ask(contractQuestion(editable))}>
      Add an issue
    </Button>
  );
  return (
    <div className="grid grid-cols-1 gap-7">
      <Markdown>{draft.summary}</Markdown>
      {draft.assumptions && draft.assumptions.length > 0 && (
        <Section title="Assumptions" description="What the planner chose where the brief was silent.">
          <ul className="grid list-disc gap-1 pl-5 marker:text-muted">
            {[...new Set(draft.assumptions)].map((assumption) => (
              <li key={assumption}>
                <Markdown>{assumption}</Markdown>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {graphed.length > 1 && (
        <Card className="relative overflow-hidden">
          <IssueGraph
            issues={graphed}
            criticalPath={analysis?.schedule.criticalPath ?? []}
            onSelect={(key) => document.getElementById(`issue-${key}`)?.focus()}
            className="max-h-112"
          />
        </Card>
      )}
      <PlanReview plan={plan} />
      <Section title={plural(draft.issues.length, "issue")} actions={add}>
        {draft.issues.map((contract) => (
          <article
            key={contract.key}
            id={`issue-${contract.key}`}
            aria-label={contract.key}
            data-row
            tabIndex={-1}
            className="rounded-lg border [contain-intrinsic-size:auto_14rem] [content-visibility:auto]"
          >
            <div className="flex min-h-10 items-center gap-2 rounded-t-lg border-b bg-subtle py-1 pr-2 pl-4">
              <h3 className="wrap-anywhere min-w-0 flex-1 font-medium">
                {contract.title} <span className="ml-1 font-mono font-normal caption">{contract.key}</span>
              </h3>
              {plan.dropped.includes(contract.key) && <Badge tone="warning">Dropped</Badge>}
              {draft.restores?.includes(contract.key) && <Badge tone="accent">Comes back</Badge>}
              <Badge>{sentence(contract.kind)}</Badge>
              {editable && isOpen(contract.key) && (
                <IconButton
                  size="sm"
                  icon={Pencil}
                  label={`Edit ${contract.key}`}
                  onClick={() => ask(contractQuestion(editable, contract))}
                />
              )}
              {editable && isOpen(contract.key) && graphed.length > 1 && (
                <IconButton
                  size="sm"
                  icon={Trash2}
                  label={`Remove ${contract.key}`}
                  onClick={() => ask(removalQuestion(editable, contract.key))}
                />
              )}
            </div>
            <div className="grid grid-cols-1 gap-3 px-4 py-3">
              {plan.dropped.includes(contract.key) && (
                <Callout
                  action={
                    editable && (
                      <Button
                        size="sm"
                        icon={Undo2}
                        aria-label={`Bring back ${contract.key}`}
                        onClick={() => ask(restoreQuestion(editable, contract.key))}
                      >
                        Bring back
                      </Button>
                    )
                  }
                >
                  This issue was dropped. It stays so, whatever is signed, until someone brings it back.
                </Callout>
              )}
              <ContractBody contract={contract} />
            </div>
          </article>
        ))}
      </Section>
      <PlanSettings view={view} plan={plan} editable={editable} ask={ask} />
      <UngatedChecks checks={plan.ungated} />
    </div>
  );
}
