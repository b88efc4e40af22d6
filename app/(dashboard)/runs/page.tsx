"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SquarePen, Workflow } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useCan } from "@/app/_lib/use-me";
import { useProjects } from "@/app/_lib/use-projects";
import { useUrlState } from "@/app/_lib/use-url-state";
import { ButtonLink } from "@/app/_ui/button";
import { Page } from "@/app/_ui/page-frame";
import { Progress } from "@/app/_ui/progress";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { Time } from "@/app/_ui/time";
import type { RunStatus } from "@/server/core/run/state";
import type { RunRow } from "@/server/views/read-lists";
import {
  ChoiceFilter,
  LIST_ROW,
  ProjectFilter,
  SearchBox,
  ShowMore,
  Toolbar,
  useListFilter,
} from "../_parts/list-tools";
import { StatusBadge, statusLabel } from "../_parts/status";
import { costOrTokens } from "../_parts/text";
import { useChanges } from "../_parts/use-stream";

const STATUSES: RunStatus[] = [
  "planning",
  "building",
  "needs-human",
  "paused",
  "ready",
  "merging",
  "merged",
  "cancelled",
  "compared",
  "failed",
];

function RunLine({ run, project }: { run: RunRow; project?: string }): ReactNode {
  const { id, title, status, filedByName, filedAt, issuesMerged, issuesTotal } = run;
  return (
    <li>
      <Link href={`/runs/${id}`} prefetch={false} data-row className={LIST_ROW}>
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium">{title}</span>
          <span className="block truncate caption">
            {project && `${project} · `}
            {filedByName} · <Time at={filedAt} />
          </span>
        </span>
        {issuesTotal > 0 && (
          <span className="flex items-center gap-2 caption tabular-nums max-sm:hidden">
            <Progress label="Issues merged" value={issuesMerged} max={issuesTotal} className="w-20" />
            <span className="w-12">
              {issuesMerged}/{issuesTotal}
            </span>
          </span>
        )}
        <span className="w-24 text-right caption tabular-nums max-sm:hidden">{costOrTokens(run)}</span>
        <span className="flex justify-end sm:w-32">
          <StatusBadge status={status} />
        </span>
      </Link>
    </li>
  );
}

export default function RunsPage(): ReactNode {
  const [status] = useUrlState("status");
  const filter = { ...useListFilter(100), status: status ? [status] : undefined };
  const runs = useQuery(trpc.views.runs.queryOptions(filter, { placeholderData: keepPreviousData }));
  const { data: projects } = useProjects();
  useChanges();
  const file = useCan("file-brief") && (
    <ButtonLink
      variant="primary"
      icon={SquarePen}
      href={`/briefs/new${filter.projectId ? `?project=${encodeURIComponent(filter.projectId)}` : ""}`}
    >
      Write a brief
    </ButtonLink>
  );
  const toolbar = (
    <Toolbar>
      <SearchBox label="Search runs" />
      <ProjectFilter />
      <ChoiceFilter name="status" label="Status" options={STATUSES.map((each) => [each, statusLabel(each)])} />
    </Toolbar>
  );
  const filtered = Boolean(status || filter.search);
  return (
    <Page title="Runs" width="full" toolbar={toolbar}>
      <Loaded query={runs}>
        {(list) =>
          list.items.length === 0 ? (
            <EmptyState icon={Workflow} title={filtered ? "No run matches" : "No runs yet"} action={!filtered && file}>
              {filtered ? "Try other words, or another filter." : "A run takes a brief to one reviewed branch."}
            </EmptyState>
          ) : (
            <>
              <ul aria-label="Runs">
                {list.items.map((run) => (
                  <RunLine key={run.id} run={run} project={projects?.find(({ id }) => id === run.projectId)?.name} />
                ))}
              </ul>
              <ShowMore list={list} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
