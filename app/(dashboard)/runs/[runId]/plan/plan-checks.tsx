import type { ReactNode } from "react";
import { Callout } from "@/app/_ui/callout";
import { Section } from "@/app/_ui/card";
import { Markdown } from "@/app/_ui/markdown";
import { placeOf } from "@/server/core/evidence/wording";
import type { PlanVersion, PlanView } from "@/server/views/read-plan";
import { ValidationList } from "../../../_parts/gates/validation-list";
import { SeverityBadge, StatusIcon } from "../../../_parts/status";
import { Code, codes, Facts } from "../../../_parts/text";
import { useRun } from "../run-context";

const MAX_RED = 50;
const SOURCES: Record<PlanView["gatesFrom"], string> = {
  file: "From millwright.yml.",
  proposal: "Proposed from the repository's files. A millwright.yml would set them.",
  plan: "The repository has none of its own, so the plan supplies them.",
};

interface PlanGatesProps {
  view: PlanView;
  plan: PlanVersion;
  actions: ReactNode;
}

export function PlanGates({ view, plan, actions }: PlanGatesProps): ReactNode {
  const { runId, head } = useRun();
  const { settings, onBase } = plan;
  const red = Object.values(onBase?.alreadyRed ?? {}).flat();
  const moreRed = red.length - MAX_RED;
  const results = settings.gates.flatMap(({ name }) => view.validations.findLast(({ gate }) => gate === name) ?? []);
  return (
    <Section
      title="Set-up and gates"
      description={`${SOURCES[view.gatesFrom]} Signing freezes them.`}
      actions={actions}
    >
      <Facts
        facts={[
          ["Set-up", settings.setup ? <Code key="setup">{settings.setup}</Code> : "None"],
          ["Prepare", settings.prepare && <Code key="prepare">{settings.prepare}</Code>],
          ...settings.gates.map(({ name, run, kind }): [string, ReactNode] => [
            name,
            <Code key={name}>{run ?? kind}</Code>,
          ]),
          ["Protected", codes(settings.protected)],
          ["Already red", red.length > 0 && [codes(red.slice(0, MAX_RED)), moreRed > 0 && `and ${moreRed} more`]],
        ]}
      />
      {results.length > 0 && <h3 className="mt-1 font-medium caption">On the base</h3>}
      <ValidationList validations={results} scope={{ runId }} />
      {!onBase && !head.endedAt && plan.standing === "checking" && (
        <p className="flex items-center gap-2 text-muted">
          <StatusIcon status="running" /> The gates are running on the base.
        </p>
      )}
      {onBase?.dropped.map(({ gate, reason }) => (
        <Callout key={gate}>{`The proposed gate "${gate}" is left out. ${reason}`}</Callout>
      ))}
    </Section>
  );
}

export function PlanReview({ plan: { review, analysis, author } }: { plan: PlanVersion }): ReactNode {
  const warnings = analysis?.warnings ?? [];
  const verdict = author
    ? "A person wrote this version, so the plan reviewer does not read it."
    : review
      ? "The plan reviewer found nothing."
      : "The plan reviewer has given no verdict yet.";
  return (
    <Section title="Review and warnings" description={review?.length ? undefined : verdict}>
      <ul className="divide-y rounded-lg border empty:hidden">
        {review?.map((defect) => (
          <li key={defect.summary} className="flex gap-2.5 px-4 py-2.5">
            <SeverityBadge severity={defect.severity} />
            <div className="min-w-0">
              <Markdown>{defect.summary}</Markdown>
              <p className="font-mono caption">{placeOf(defect)}</p>
            </div>
          </li>
        ))}
      </ul>
      {warnings.map((warning) => (
        <Callout key={warning} tone="warning">
          {warning}
        </Callout>
      ))}
    </Section>
  );
}
