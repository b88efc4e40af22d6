"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { trpc } from "@/app/_lib/trpc";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Avatar } from "@/app/_ui/avatar";
import { TONES } from "@/app/_ui/badge";
import { ButtonLink } from "@/app/_ui/button";
import { Page } from "@/app/_ui/page-frame";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { Segmented } from "@/app/_ui/tabs";
import { Time } from "@/app/_ui/time";
import type { InboxRow } from "@/server/views/read-lists";
import { FirstRun } from "./_first-run/first-run";
import { ProposedLessons } from "./_library/proposed-lessons";
import { LIST_ROW, ProjectFilter, ShowMore, useListFilter } from "./_parts/list-tools";
import { InboxItem } from "./_parts/needs/inbox-item";
import { NEED_KINDS } from "./_parts/needs/kinds";
import { useChanges } from "./_parts/use-stream";

function idOf({ runId, key }: InboxRow): string {
  return `${runId}/${key}`;
}

function ItemRow({ item, current, onSelect }: { item: InboxRow; current: boolean; onSelect: () => void }): ReactNode {
  const { icon: Icon, tone } = NEED_KINDS[item.kind];
  return (
    <li>
      <button
        type="button"
        data-row
        aria-current={current}
        onClick={onSelect}
        className={cn(LIST_ROW, "w-full py-2.5 text-left", current && "lg:bg-hover/60")}
      >
        <span className={cn("grid size-7 shrink-0 place-items-center rounded-lg", TONES[tone])}>
          <Icon />
        </span>
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium">{item.title}</span>
          <span className="block truncate caption">{item.runTitle}</span>
        </span>
        {item.assigneeName && (
          <span title={item.assigneeName}>
            <Avatar name={item.assigneeName} />
            <span className="sr-only">Assigned to {item.assigneeName}</span>
          </span>
        )}
        <Time at={item.at} className="shrink-0 caption" />
      </button>
    </li>
  );
}

function Items({ list }: { list: { items: InboxRow[]; more: boolean } }): ReactNode {
  const [id, select] = useUrlState("item");
  const chosen = list.items.find((item) => idOf(item) === id);
  const shown = chosen ?? list.items[0];
  return (
    <div className="flex min-h-0 flex-1">
      <div className={cn("w-full shrink-0 overflow-y-auto lg:w-88 lg:border-r", chosen && "max-lg:hidden")}>
        <ul aria-label="Inbox">
          {list.items.map((item) => (
            <ItemRow key={idOf(item)} item={item} current={item === shown} onSelect={() => select(idOf(item))} />
          ))}
        </ul>
        <ShowMore list={list} />
      </div>
      <div className={cn("min-w-0 flex-1 overflow-y-auto", !chosen && "max-lg:hidden")}>
        {shown && <InboxItem key={idOf(shown)} item={shown} onBack={() => select("")} />}
      </div>
    </div>
  );
}

export default function InboxPage(): ReactNode {
  const [whose, setWhose] = useUrlState("for", "all");
  const mine = whose === "me";
  const filter = useListFilter(100);
  const inbox = useQuery(trpc.views.inbox.queryOptions({ ...filter, mine }, { placeholderData: keepPreviousData }));
  useChanges();
  const actions = (
    <>
      <Segmented label="Whose" value={whose} onChange={setWhose} options={{ all: "All", me: "Mine" }} />
      <ProjectFilter />
    </>
  );
  const empty = (
    <div className="p-4 md:p-8">
      <FirstRun>
        <EmptyState
          icon={Inbox}
          title={mine ? "Nothing is assigned to you" : "Nothing needs a person"}
          action={<ButtonLink href="/runs">See the runs</ButtonLink>}
        >
          Plans to sign, questions, waivers, blocked issues, budget alarms and merges arrive here.
        </EmptyState>
      </FirstRun>
    </div>
  );
  return (
    <Page title="Inbox" width="full" actions={actions}>
      {!mine && <ProposedLessons projectId={filter.projectId} open={inbox.data?.items.length === 0} />}
      <Loaded query={inbox}>{(list) => (list.items.length === 0 ? empty : <Items list={list} />)}</Loaded>
    </Page>
  );
}
