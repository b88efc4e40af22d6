"use client";

import { useQuery } from "@tanstack/react-query";
import { Milestone } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { Progress } from "@/app/_ui/progress";
import { Row, RowsSection } from "@/app/_ui/rows";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import type { RoadmapRun } from "@/server/analytics/read-roadmap";
import type { RunStatus } from "@/server/core/run/state";
import { CheckNotice } from "../../_parts/check/check-notice";
import { ProjectCheckSection } from "../../_parts/check/project-check";
import { useCheck } from "../../_parts/check/use-check";
import { StatusBadge } from "../../_parts/status";
import { costOrTokens } from "../../_parts/text";
import { STAGES } from "../stages";
import { useProject } from "./use-project";

function BriefRow({ run }: { run: RoadmapRun }): ReactNode {
  const { issuesMerged, issuesTotal } = run;
  return (
    <Row
      href={`/runs/${run.id}`}
      title={run.title}
      detail={
        <>
          {run.filedByName} · <Time at={run.filedAt} /> · {costOrTokens(run)}
        </>
      }
    >
      <span className="caption tabular-nums">
        {issuesTotal > 0 ? `${issuesMerged} of ${plural(issuesTotal, "issue")}` : "No signed plan"}
      </span>
      <Progress
        label="Issues merged"
        value={issuesMerged}
        max={issuesTotal}
        tone={issuesMerged === issuesTotal ? "success" : "accent"}
        className="w-16 sm:w-32"
      />
      <span className="flex justify-end sm:w-32">
        <StatusBadge status={run.status as RunStatus} />
      </span>
    </Row>
  );
}

function Roadmap({ runs }: { runs: RoadmapRun[] }): ReactNode {
  return STAGES.map(({ title, statuses }) => {
    const ofStage = runs.filter(({ status }) => statuses.includes(status));
    return (
      ofStage.length > 0 && (
        <RowsSection key={title} title={title}>
          {ofStage.map((run) => (
            <BriefRow key={run.id} run={run} />
          ))}
        </RowsSection>
      )
    );
  });
}

export default function RoadmapPage(): ReactNode {
  const projectId = useProject().id;
  const roadmap = useQuery(trpc.analytics.roadmap.queryOptions({ projectId }, { refetchInterval: 5_000 }));
  const empty = (
    <EmptyState icon={Milestone} title="No briefs yet">
      Each brief filed for this project shows here, with its progress.
    </EmptyState>
  );
  const isChecked = Boolean(useCheck(projectId).data);
  // Until the first brief, the check is all that there is to see of a project.
  const isNew = roadmap.data?.length === 0;
  return (
    <>
      {isNew
        ? isChecked && <ProjectCheckSection projectId={projectId} />
        : roadmap.data && <CheckNotice projectId={projectId} />}
      <Loaded query={roadmap} empty={empty}>
        {(runs) => <Roadmap runs={runs} />}
      </Loaded>
    </>
  );
}
