"use client";

import { useQuery } from "@tanstack/react-query";
import { useParams } from "next/navigation";
import { type ReactNode, useMemo, useState, useSyncExternalStore } from "react";
import { trpc, trpcClient } from "@/app/_lib/trpc";
import { Page } from "@/app/_ui/page-frame";
import { Loaded } from "@/app/_ui/states";
import type { LiveRun } from "@/server/views/live-run";
import { refresher, useStream } from "../../_parts/use-stream";
import { RunContext } from "./run-context";
import { RunFrame } from "./run-frame";
import { RunStore } from "./run-store";

const { plan, issue, issues, merge, offers, validations } = trpc.views;
const refreshDetails = refresher(
  [plan, issue, issues, merge, offers, validations].map((procedure) => procedure.pathFilter()),
);
const refreshCounts = refresher([trpc.health.glance.pathFilter()]);

function LiveRunProvider({ read, children }: { read: LiveRun; children: ReactNode }): ReactNode {
  const runId = read.head.id;
  const [store] = useState(() => new RunStore());
  const streamed = useSyncExternalStore(store.subscribe, () => store.run);
  const cutOff = useStream((handlers) =>
    trpcClient.views.stream.subscribe(
      { runId, after: (store.run ?? read).seq },
      {
        ...handlers,
        onData({ data }) {
          const needs = store.run?.head.needs.length;
          store.receive(data);
          if ("update" in data && data.update.changes && data.update.seq !== data.update.after) void refreshDetails();
          if (needs !== undefined && needs !== store.run?.head.needs.length) void refreshCounts();
        },
      },
    ),
  );
  // A person's own act shows even while the stream is cut off.
  const run = streamed && streamed.seq >= read.seq ? streamed : read;
  const value = useMemo(() => ({ ...run, runId, store }), [run, runId, store]);
  return (
    <RunContext value={value}>
      <RunFrame cutOff={cutOff}>{children}</RunFrame>
    </RunContext>
  );
}

export default function RunLayout({ children }: { children: ReactNode }): ReactNode {
  const { runId } = useParams<{ runId: string }>();
  const query = useQuery(trpc.views.run.queryOptions({ runId }, { gcTime: 0 }));
  if (query.data) {
    return (
      <LiveRunProvider key={runId} read={query.data}>
        {children}
      </LiveRunProvider>
    );
  }
  return (
    <Page title="Run" crumbs={[{ href: "/runs", label: "Runs" }]}>
      <Loaded query={query} />
    </Page>
  );
}
