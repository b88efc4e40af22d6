import { setTimeout as sleep } from "node:timers/promises";
import type { Need, RunStatus } from "@/server/core/run/state";
import type { InboxItem, Issue, Prisma, Run } from "@/server/platform/db/generated/client";
import { prisma } from "@/server/platform/db/prisma";
import { whenWoken } from "@/server/platform/log/wait-for";
import { watchStream } from "@/server/platform/log/watch";
import type { Caller } from "@/server/platform/trpc/context";
import { askedProjects, inProjects } from "@/server/platform/trpc/project-scope";
import type { IssueSummary } from "./live-run";

interface ListFilter {
  projectId?: string;
  search?: string;
  status?: string[];
  limit: number;
  mine?: boolean;
  runId?: string;
  kind?: string;
}

interface ListPage<Item> {
  items: Item[];
  more: boolean;
}

export type InboxRow = Omit<InboxItem, "kind"> & { kind: Need["kind"]; runTitle: string };
export type RunRow = Omit<Run, "state" | "status"> & { status: RunStatus };
export type IssueRow = Omit<Issue, "state" | "status"> & { status: IssueSummary["status"]; runTitle: string };

/** Prisma hands `contains` to LIKE as it is. */
function containing(search = ""): Prisma.StringFilter {
  return { contains: search.trim().replace(/[\\%_]/g, "\\$&"), mode: "insensitive" };
}

async function withRunTitles<Row extends { runId: string }>(rows: Row[]): Promise<(Row & { runTitle: string })[]> {
  const ids = [...new Set(rows.map(({ runId }) => runId))];
  const runs = await prisma().run.findMany({ where: { id: { in: ids } }, select: { id: true, title: true } });
  const titles = new Map(runs.map(({ id, title }) => [id, title]));
  return rows.map((row) => ({ ...row, runTitle: titles.get(row.runId) ?? "" }));
}

/** The oldest first: it has waited longest. */
export async function readInbox(caller: Caller, filter: ListFilter): Promise<ListPage<InboxRow>> {
  const { limit, mine } = filter;
  const rows = await prisma().inboxItem.findMany({
    where: { ...inProjects(askedProjects(caller, filter)), assigneeId: mine ? caller.actor.id : undefined },
    orderBy: [{ at: "asc" }, { key: "asc" }],
    take: limit + 1,
  });
  return { items: (await withRunTitles(rows.slice(0, limit))) as InboxRow[], more: rows.length > limit };
}

export async function readRuns(caller: Caller, filter: ListFilter): Promise<ListPage<RunRow>> {
  const { limit, status, search } = filter;
  const rows = await prisma().run.findMany({
    where: { ...inProjects(askedProjects(caller, filter)), status: { in: status }, title: containing(search) },
    omit: { state: true },
    orderBy: { filedAt: "desc" },
    take: limit + 1,
  });
  return { items: rows.slice(0, limit) as RunRow[], more: rows.length > limit };
}

export async function readIssues(caller: Caller, filter: ListFilter): Promise<ListPage<IssueRow>> {
  const { limit, status, search, runId, kind } = filter;
  const matches = search ? [{ title: containing(search) }, { key: containing(search) }] : undefined;
  const rows = await prisma().issue.findMany({
    where: { ...inProjects(askedProjects(caller, filter)), runId, kind, status: { in: status }, OR: matches },
    omit: { state: true },
    orderBy: [{ filedAt: "desc" }, { key: "asc" }],
    take: limit + 1,
  });
  return { items: (await withRunTitles(rows.slice(0, limit))) as IssueRow[], more: rows.length > limit };
}

const PAUSE_MS = 1_000;

/** Tells a list to read itself again: once on connecting, and then at most once a second. It carries no data. */
export async function* streamChanges(signal: AbortSignal | undefined): AsyncGenerator<null> {
  for await (const _ of whenWoken(signal, (wake) => watchStream(null, wake))) {
    yield null;
    await sleep(PAUSE_MS);
  }
}
