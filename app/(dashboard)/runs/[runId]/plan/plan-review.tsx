import type { ReactNode } from "react";
import { Callout } from "@/app/_ui/callout";
import { Section } from "@/app/_ui/card";
import { Markdown } from "@/app/_ui/markdown";
import { placeOf } from "@/server/core/evidence/wording";
import type { PlanVersion } from "@/server/views/read-plan";
import { SeverityBadge } from "../../../_parts/status";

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
