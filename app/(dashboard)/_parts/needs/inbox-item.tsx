import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, ArrowUpRight, UserRoundCheck } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { act, trpc, trpcClient } from "@/app/_lib/trpc";
import { useCommands } from "@/app/_lib/use-commands";
import { useCan, useMe } from "@/app/_lib/use-me";
import { Button, ButtonLink } from "@/app/_ui/button";
import { Select } from "@/app/_ui/inputs";
import { Time } from "@/app/_ui/time";
import type { InboxRow } from "@/server/views/read-lists";
import { pageOf } from "./kinds";
import { NeedPanel } from "./need-panel";

function Assignee({ item: { runId, key, projectId, assigneeId, assigneeName } }: { item: InboxRow }): ReactNode {
  const me = useMe();
  const allowed = useCan("comment");
  const { data: people = [] } = useQuery(trpc.team.people.queryOptions({ projectId }));
  const assign = (id: string): void => act(trpcClient.runs.assign.mutate({ runId, key, assigneeId: id || null }));
  useCommands("Inbox", [
    allowed && { label: "Assign to me", icon: UserRoundCheck, keys: "i", run: () => assign(me.id) },
  ]);
  return (
    <Select
      options={people.map(({ id, name }) => [id, name])}
      aria-label="Assignee"
      disabled={!allowed}
      value={assigneeId ?? ""}
      onValue={assign}
      className="max-w-44"
    >
      <option value="">Unassigned</option>
      {assigneeId && !people.some(({ id }) => id === assigneeId) && <option value={assigneeId}>{assigneeName}</option>}
    </Select>
  );
}

export function InboxItem({ item, onBack }: { item: InboxRow; onBack: () => void }): ReactNode {
  const { runId, runTitle, title, at } = item;
  const need = { ...item, issue: item.issueKey };
  const page = pageOf(runId, need) ?? { href: `/runs/${runId}`, label: "Open the run" };
  return (
    <article aria-label={title} className="mx-auto grid max-w-3xl grid-cols-1 gap-5 p-4 md:p-8">
      <Button
        variant="ghost"
        size="sm"
        icon={ArrowLeft}
        onClick={onBack}
        className="-ml-2 justify-self-start lg:hidden"
      >
        Inbox
      </Button>
      <div className="flex flex-wrap items-start gap-x-2 gap-y-3">
        <div className="wrap-anywhere min-w-0 flex-1 basis-56">
          <h2 className="font-semibold text-lg tracking-tight">{title}</h2>
          <p className="text-muted">
            <Link href={`/runs/${runId}`} className="hover:text-fg">
              {runTitle}
            </Link>{" "}
            · <Time at={at} />
          </p>
        </div>
        <Assignee item={item} />
        <ButtonLink href={page.href} icon={ArrowUpRight}>
          {page.label}
        </ButtonLink>
      </div>
      <NeedPanel runId={runId} need={need} />
    </article>
  );
}
