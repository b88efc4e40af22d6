"use client";

import { useQuery } from "@tanstack/react-query";
import { GraduationCap } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { act, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Button } from "@/app/_ui/button";
import { Callout } from "@/app/_ui/callout";
import { Page } from "@/app/_ui/page-frame";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { Segmented } from "@/app/_ui/tabs";
import type { Lesson } from "@/server/core/library/lesson";
import { LessonCard } from "../_library/lesson-card";
import { useQuestion } from "../_parts/acts";
import { ProjectFilter, useProjectFilter } from "../_parts/list-tools";

const STATUSES = { proposed: "Proposed", approved: "Approved", rejected: "Rejected" };
const LIVE = { refetchInterval: 3_000 };

function ScribeJobs({ projectId }: { projectId?: string }): ReactNode {
  const { data: jobs = [] } = useQuery(trpc.lessons.scribings.queryOptions({ projectId }, LIVE));
  const curates = useCan("curate");
  return jobs
    .filter(({ ended, problem }) => !ended || problem)
    .map(({ id, runId, topic, problem }) => (
      <Callout
        key={id}
        tone={problem ? "warning" : "neutral"}
        action={
          problem &&
          curates && (
            <Button size="sm" onClick={() => act(trpcClient.lessons.sendScribe.mutate({ runId }))}>
              Try again
            </Button>
          )
        }
      >
        The scribe {problem ? "wrote no" : "is writing"} {topic} after{" "}
        <Link href={`/runs/${runId}`} className="underline">
          run {runId}
        </Link>
        . {problem}
      </Callout>
    ));
}

export default function LessonsPage(): ReactNode {
  const projectId = useProjectFilter();
  const [status, setStatus] = useUrlState("status", "proposed");
  const lessons = useQuery(trpc.lessons.list.queryOptions({ projectId, status: status as Lesson["status"] }, LIVE));
  const [dialog, ask] = useQuestion();
  const actions = (
    <>
      <Segmented label="Status" value={status} onChange={setStatus} options={STATUSES} />
      <ProjectFilter className="w-36" />
    </>
  );
  const empty = (
    <EmptyState icon={GraduationCap} title={`No ${status} lessons`}>
      After a run, the scribe proposes lessons from its mistakes. Those that you approve reach later prompts.
    </EmptyState>
  );
  return (
    <Page title="Lessons" width="narrow" actions={actions}>
      <div className="grid grid-cols-1 gap-3">
        <ScribeJobs projectId={projectId} />
        <Loaded query={lessons} empty={empty}>
          {(all) => all.map((lesson) => <LessonCard key={lesson.id} lesson={lesson} ask={ask} />)}
        </Loaded>
      </div>
      {dialog}
    </Page>
  );
}
