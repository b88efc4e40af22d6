"use client";

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ChevronRight, ScrollText } from "lucide-react";
import Link from "next/link";
import { Fragment, type ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Avatar } from "@/app/_ui/avatar";
import { Button } from "@/app/_ui/button";
import { Select } from "@/app/_ui/inputs";
import { Page } from "@/app/_ui/page-frame";
import { RowsSection } from "@/app/_ui/rows";
import { EmptyState, Loaded } from "@/app/_ui/states";
import type { Act } from "@/server/audit/list-acts";
import { ProjectFilter, useProjectFilter } from "../_parts/list-tools";
import { describeAct } from "./describe-act";

function ActRow({ act }: { act: Act }): ReactNode {
  const place = [act.projectName, act.runTitle].filter(Boolean).join(" · ");
  return (
    <li>
      <details className="group">
        <summary data-row className="flex list-none items-center gap-3 px-4 py-2 -outline-offset-2 hover:bg-subtle">
          <Avatar name={act.actorName} />
          <span className="wrap-anywhere min-w-0 flex-1">
            <span className="font-medium">{act.actorName}</span> {describeAct(act)}
            {place && <span className="block truncate caption">{place}</span>}
          </span>
          <time dateTime={act.at.toISOString()} className="caption tabular-nums">
            {act.at.toLocaleTimeString([], { timeStyle: "short" })}
          </time>
          <ChevronRight className="size-3.5 text-muted transition-transform group-open:rotate-90" />
        </summary>
        <div className="border-t bg-subtle px-4 py-3 text-xs sm:pl-13">
          <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1">
            {[["event", act.type], ["time", act.at.toISOString()], ...Object.entries(act.details)].map(
              ([name, value]) => (
                <Fragment key={name}>
                  <dt className="text-muted">{name}</dt>
                  <dd className="wrap-anywhere whitespace-pre-wrap font-mono">{value}</dd>
                </Fragment>
              ),
            )}
          </dl>
          {act.runId && (
            <Link href={`/runs/${act.runId}`} prefetch={false} className="link mt-2 inline-block">
              Open the run
            </Link>
          )}
        </div>
      </details>
    </li>
  );
}

function Timeline({ acts }: { acts: Act[] }): ReactNode {
  if (acts.length === 0)
    return (
      <EmptyState icon={ScrollText} title="Nothing on record">
        Nobody has done anything that fits these filters.
      </EmptyState>
    );
  const days = Map.groupBy(acts, ({ at }) => at.toLocaleDateString([], { dateStyle: "full" }));
  return [...days].map(([day, ofDay]) => (
    <RowsSection key={day} title={day}>
      {ofDay.map((act) => (
        <ActRow key={`${act.stream} ${act.seq}`} act={act} />
      ))}
    </RowsSection>
  ));
}

export default function AuditPage(): ReactNode {
  const projectId = useProjectFilter();
  const [person, setPerson] = useUrlState("person");
  const people = useQuery(trpc.team.list.queryOptions()).data?.people ?? [];
  const names = people.map(({ id, name }): [string, string] => [id, name]);
  const acts = useInfiniteQuery(
    trpc.audit.list.infiniteQueryOptions(
      { projectId, actorId: person || undefined },
      { getNextPageParam: ({ next }) => next },
    ),
  );
  return (
    <Page
      title="Audit"
      width="narrow"
      actions={
        <>
          <Select
            aria-label="Person"
            options={[["", "Everyone"], ...names, ["local", "Command line"]]}
            value={person}
            onValue={setPerson}
            className="w-36"
          />
          <ProjectFilter className="w-36" />
        </>
      }
    >
      <Loaded query={acts}>{({ pages }) => <Timeline acts={pages.flatMap((page) => page.acts)} />}</Loaded>
      {acts.hasNextPage && (
        <Button loading={acts.isFetchingNextPage} onClick={() => acts.fetchNextPage()} className="self-center">
          Show earlier
        </Button>
      )}
    </Page>
  );
}
