"use client";

import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Eye, Pause, Pencil, Play, Plus, Trash2 } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { act, type Outputs, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCan, useMe } from "@/app/_lib/use-me";
import { Badge } from "@/app/_ui/badge";
import { ButtonLink } from "@/app/_ui/button";
import { type OpenDialog, useDialog } from "@/app/_ui/dialog";
import { Menu } from "@/app/_ui/menu";
import { Page } from "@/app/_ui/page-frame";
import { LoadedRows } from "@/app/_ui/rows";
import { EmptyState } from "@/app/_ui/states";
import { describeSkips, formatInZone } from "@/server/core/recurring/wording";
import { useQuestion } from "../_parts/acts";
import { statusLabel } from "../_parts/status";
import { useChanges } from "../_parts/use-stream";
import { EditRecurrence } from "./edit-recurrence";

interface RecurrenceRowProps {
  recurrence: Outputs["recurring"]["list"][number];
  /** The page's, so that an edit stays open when someone else deletes the row. */
  open: OpenDialog;
}

function RecurrenceRow({ recurrence, open }: RecurrenceRowProps): ReactNode {
  const { id, title, projectName, schedule, author, nextAt, timeZone, stopped, lastRun } = recurrence;
  const [dialog, ask] = useQuestion();
  const [files, steers, me] = [useCan("file-brief"), useCan("steer"), useMe()];
  const mayChange = steers || (files && me.id === author.id);
  const { pause, resume, delete: remove } = trpcClient.recurring;
  const deletion = {
    title: `Delete "${title}"?`,
    description: "It is filed no more. The runs that it started stay.",
    submit: "Delete",
    send: () => remove.mutate({ id }),
  };
  const show = (): void => open(<EditRecurrence id={id} mayChange={mayChange} />);
  const items = [
    { label: mayChange ? "Edit" : "Read", icon: mayChange ? Pencil : Eye, run: show },
    mayChange &&
      (nextAt === null
        ? { label: "Resume in my name", icon: Play, run: () => act(resume.mutate({ id }), "Resumed") }
        : { label: "Pause", icon: Pause, run: () => act(pause.mutate({ id }), "Paused") }),
    mayChange && { label: "Delete", icon: Trash2, danger: true, run: () => ask(deletion) },
  ];
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-1.5 px-4 py-2.5">
      <div className="wrap-anywhere grid min-w-0 flex-1 basis-60 gap-0.5 text-xs">
        <span className="truncate font-medium text-sm">{title}</span>
        <span className="text-muted">
          {projectName} · {schedule} · {author.name}
          {lastRun && " · "}
          {lastRun && (
            <Link href={`/runs/${lastRun.id}`} prefetch={false} className="link">
              Last run: {statusLabel(lastRun.status).toLowerCase()}
            </Link>
          )}
        </span>
        <span className="text-warning empty:hidden">{stopped ?? describeSkips(recurrence)}</span>
      </div>
      {nextAt === null ? (
        <Badge tone={stopped ? "warning" : "neutral"}>{stopped ? "Stopped" : "Paused"}</Badge>
      ) : (
        <span className="caption">Next: {formatInZone(nextAt, timeZone)}</span>
      )}
      <Menu label={`Actions for ${title}`} items={items} />
      {dialog}
    </li>
  );
}

export default function RecurringPage(): ReactNode {
  const list = useQuery(trpc.recurring.list.queryOptions({}));
  useChanges();
  const [dialog, open] = useDialog();
  const add = useCan("file-brief") && (
    <ButtonLink variant="primary" icon={Plus} href="/briefs/new?repeat=1">
      New recurring brief
    </ButtonLink>
  );
  const empty = (
    <EmptyState icon={CalendarClock} title="No brief recurs">
      A brief can be filed on a schedule, such as a weekly one that updates dependencies.
    </EmptyState>
  );
  return (
    <Page title="Recurring briefs" actions={add}>
      <LoadedRows query={list} empty={empty}>
        {(recurrence) => <RecurrenceRow key={recurrence.id} recurrence={recurrence} open={open} />}
      </LoadedRows>
      {dialog}
    </Page>
  );
}
