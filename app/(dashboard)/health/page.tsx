"use client";

import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { formatBytes, formatCount, formatDuration, plural, sentence } from "@/app/_lib/format";
import { act, trpc, trpcClient } from "@/app/_lib/trpc";
import { useGlance } from "@/app/_lib/use-glance";
import { useCan } from "@/app/_lib/use-me";
import { Badge } from "@/app/_ui/badge";
import { Callout } from "@/app/_ui/callout";
import { Stat } from "@/app/_ui/card";
import { Switch } from "@/app/_ui/inputs";
import { Page } from "@/app/_ui/page-frame";
import { Row, RowsSection } from "@/app/_ui/rows";
import { Loaded } from "@/app/_ui/states";
import { TableSection } from "@/app/_ui/table";
import { useNow } from "@/app/_ui/time";
import type { Health } from "@/server/health/read-health";

const REFRESH_MS = 3_000;

function Overview({ health: { version, workers, queue, delays, agents, models } }: { health: Health }): ReactNode {
  const now = useNow(REFRESH_MS);
  const since = (at: Date | null): string => formatDuration(Math.max(1_000, now - (at?.getTime() ?? now)));
  const gateSlots = workers.reduce((sum, worker) => sum + worker.gateSlots, 0);
  const openCalls = models.reduce((sum, { calls }) => sum + calls, 0);
  const total = (field: "waiting" | "running"): number => queue.reduce((sum, kind) => sum + kind[field], 0);
  return (
    <>
      <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
        <Stat label="Workers" value={workers.length} hint={plural(gateSlots, "gate slot")} />
        <Stat label="Live agents" value={agents.length} hint={`${plural(openCalls, "model call")} open`} />
        <Stat label="Waiting" value={total("waiting")} hint={`${total("running")} running`} />
        <Stat
          label="Version"
          value={version}
          hint={workers.every((worker) => worker.version === version) ? "The same everywhere" : "Some workers differ"}
        />
      </div>
      <TableSection
        title="Workers"
        empty="No worker is running. Start one with millwright worker."
        items={workers}
        keyOf={({ id }) => id}
        columns={[
          {
            header: "Host",
            cell: ({ host, pid }) => (
              <>
                <span className="wrap-anywhere font-medium">{host}</span> <span className="caption">pid {pid}</span>
              </>
            ),
          },
          {
            header: "Version",
            className: "max-sm:hidden",
            cell: (worker) =>
              worker.version === version ? worker.version : <Badge tone="warning">{worker.version}</Badge>,
          },
          { header: "Up for", numeric: true, className: "max-sm:hidden", cell: ({ startedAt }) => since(startedAt) },
          { header: "Jobs", numeric: true, cell: ({ busy }) => busy },
          { header: "CPU", numeric: true, cell: ({ cpuPercent }) => `${Math.round(cpuPercent)}%` },
          { header: "Memory", numeric: true, cell: ({ rssBytes }) => formatBytes(rssBytes) },
        ]}
      />
      <TableSection
        title="Live agents"
        empty="No agent is at work."
        items={agents}
        keyOf={({ id }) => id}
        columns={[
          {
            header: "Role",
            cell: ({ role }) => (
              <Badge tone="accent" dot="pulse">
                {sentence(role ?? "")}
              </Badge>
            ),
          },
          {
            header: "Working on",
            cell: ({ runId, runTitle, issueKey, kind }) => (
              <Link
                href={runTitle ? `/runs/${runId}` : kind === "chat" ? "/builder" : "/lessons"}
                prefetch={false}
                className="line-clamp-1 hover:underline"
              >
                {issueKey && <span className="mr-2 font-medium">{issueKey}</span>}
                {runTitle ?? (kind === "chat" ? "A conversation" : "After a run")}
              </Link>
            ),
          },
          { header: "Model", className: "max-md:hidden", cell: ({ model }) => model },
          { header: "Tokens", numeric: true, className: "max-sm:hidden", cell: ({ tokens }) => formatCount(tokens) },
          { header: "For", numeric: true, cell: ({ startedAt }) => since(startedAt) },
        ]}
      />
      <div className="grid gap-x-4 gap-y-8 lg:grid-cols-2">
        <TableSection
          title="Queue"
          notices={delays.map(({ note, count }) => (
            <Callout key={note} tone="warning">
              {count} waiting: {note}
            </Callout>
          ))}
          empty="The queue is empty."
          items={queue}
          keyOf={({ kind }) => kind}
          columns={[
            { header: "Work", cell: ({ kind }) => sentence(kind) },
            { header: "Waiting", numeric: true, cell: ({ waiting }) => waiting },
            { header: "Running", numeric: true, cell: ({ running }) => running },
          ]}
        />
        <RowsSection title="Active models" empty="No model is set.">
          {models.map(({ model, uses, calls }) => (
            <Row key={model} title={model} detail={uses.map(sentence).join(", ")}>
              {calls > 0 && (
                <Badge tone="accent" dot="pulse">
                  {plural(calls, "call")}
                </Badge>
              )}
            </Row>
          ))}
        </RowsSection>
      </div>
    </>
  );
}

export default function HealthPage(): ReactNode {
  const health = useQuery(trpc.health.overview.queryOptions(undefined, { refetchInterval: REFRESH_MS }));
  const paused = useGlance()?.paused ?? false;
  const pause = (on: boolean): void => act(trpcClient.health.pause.mutate({ paused: on }));
  const actions = useCan("manage-instance") && (
    <Switch label="Pause everything" checked={paused} onCheckedChange={pause} />
  );
  return (
    <Page title="Health" actions={actions}>
      <Loaded query={health}>{(data) => <Overview health={data} />}</Loaded>
    </Page>
  );
}
