import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleDot, Columns3, List } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { plural, sentence } from "@/app/_lib/format";
import { trpc } from "@/app/_lib/trpc";
import { useCommands } from "@/app/_lib/use-commands";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Badge } from "@/app/_ui/badge";
import { EmptyState, Loaded } from "@/app/_ui/states";
import { Segmented } from "@/app/_ui/tabs";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { IssueRow } from "@/server/views/read-lists";
import { KIND_OPTIONS } from "./issue-kinds";
import { ChoiceFilter, LIST_ROW, ProjectFilter, SearchBox, ShowMore, Toolbar, useListFilter } from "./list-tools";
import { StatusIcon, statusLabel } from "./status";
import { costOrTokens } from "./text";

const STATUSES = ["blocked", "paused", "waiting", "coding", "judging", "accepted", "merged", "dropped"] as const;
/** The board gives these statuses a column only while an issue has them. */
const RARE = ["blocked", "paused", "accepted", "dropped"];

function IssueCard({ issue, inRun }: { issue: IssueRow; inRun: boolean }): ReactNode {
  const { runId, key, title, kind, attempts, runTitle } = issue;
  return (
    <li>
      <Link
        href={issuePath(runId, key)}
        prefetch={false}
        data-row
        className="grid grid-cols-1 gap-1 rounded-lg border bg-raised px-3 py-2.5 shadow-xs -outline-offset-1 hover:border-line-strong"
      >
        <span className="truncate font-mono caption">{key}</span>
        <span className="wrap-anywhere line-clamp-2 font-medium">{title}</span>
        <span className="mt-1 flex items-center gap-1.5 caption">
          <Badge>{sentence(kind)}</Badge>
          {attempts > 1 && <Badge tone="warning">{plural(attempts, "attempt")}</Badge>}
          {!inRun && <span className="truncate">{runTitle}</span>}
        </span>
      </Link>
    </li>
  );
}

function Board({ issues, inRun }: { issues: IssueRow[]; inRun: boolean }): ReactNode {
  return (
    <div className="flex min-h-0 flex-1 gap-3 overflow-auto p-4 max-md:flex-col md:px-5">
      {STATUSES.map((status) => {
        const column = issues.filter((issue) => issue.status === status);
        if (column.length === 0 && RARE.includes(status)) return null;
        return (
          <section
            key={status}
            aria-label={statusLabel(status)}
            className="flex flex-col rounded-lg bg-subtle max-md:shrink-0 max-md:has-[ul:empty]:hidden md:min-w-52 md:max-w-80 md:flex-1"
          >
            <h2 className="flex h-10 shrink-0 items-center gap-2 px-3 font-medium">
              <StatusIcon status={status} />
              {statusLabel(status)}
              <span className="font-normal text-muted tabular-nums">{column.length}</span>
            </h2>
            <ul className="grid grid-cols-1 content-start gap-2 overflow-y-auto px-2 pb-2 empty:hidden">
              {column.map((issue) => (
                <IssueCard key={`${issue.runId} ${issue.key}`} issue={issue} inRun={inRun} />
              ))}
            </ul>
          </section>
        );
      })}
    </div>
  );
}

function IssueList({ issues, inRun }: { issues: IssueRow[]; inRun: boolean }): ReactNode {
  return (
    <ul aria-label="Issues" className="min-h-0 flex-1 overflow-y-auto">
      {issues.map(({ runId, key, title, status, kind, attempts, tokens, costUsd, runTitle }) => (
        <li key={`${runId} ${key}`}>
          <Link href={issuePath(runId, key)} prefetch={false} data-row className={LIST_ROW}>
            <StatusIcon status={status} />
            <span className="w-36 shrink-0 truncate font-mono caption max-sm:hidden">{key}</span>
            <span className="min-w-0 flex-1 truncate font-medium">{title}</span>
            {!inRun && <span className="max-w-56 truncate caption max-lg:hidden">{runTitle}</span>}
            <Badge>{sentence(kind)}</Badge>
            <span className="w-20 text-right caption max-sm:hidden">{plural(attempts, "attempt")}</span>
            <span className="w-24 text-right caption tabular-nums max-sm:hidden">
              {costOrTokens({ tokens, costUsd })}
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

/** The issues of one run, or of all. */
export function IssueBrowser({ runId }: { runId?: string }): ReactNode {
  const [layout, setLayout] = useUrlState("view", "board");
  const [status] = useUrlState("status");
  const [kind] = useUrlState("kind");
  const filter = {
    ...useListFilter(runId ? 600 : 200),
    runId,
    status: status ? [status] : undefined,
    kind: kind || undefined,
  };
  const query = useQuery(trpc.views.issues.queryOptions(filter, { placeholderData: keepPreviousData }));
  const board = layout === "board";
  const other = board ? "list" : "board";
  useCommands("Issues", [
    { label: `Show as a ${other}`, icon: board ? List : Columns3, keys: "v", run: () => setLayout(other) },
  ]);
  const View = board ? Board : IssueList;
  const filtered = Boolean(status || kind || filter.search);
  return (
    <>
      <Toolbar>
        <SearchBox label="Search issues" />
        {!runId && <ProjectFilter />}
        <ChoiceFilter name="status" label="Status" options={STATUSES.map((each) => [each, statusLabel(each)])} />
        <ChoiceFilter name="kind" label="Kind" options={KIND_OPTIONS} />
        <Segmented
          label="View"
          value={layout}
          onChange={setLayout}
          className="ml-auto"
          options={{ board: "Board", list: "List" }}
        />
      </Toolbar>
      <Loaded query={query}>
        {(list) =>
          list.items.length === 0 ? (
            <EmptyState icon={CircleDot} title={filtered ? "No issue matches" : "No issues yet"}>
              {filtered ? "Try other words, or another filter." : "Issues appear here once a plan is signed."}
            </EmptyState>
          ) : (
            <>
              <View issues={list.items} inRun={runId !== undefined} />
              <ShowMore list={list} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
