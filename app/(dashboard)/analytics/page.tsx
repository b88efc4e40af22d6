"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "@/app/_lib/trpc";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Page } from "@/app/_ui/page-frame";
import { Loaded } from "@/app/_ui/states";
import { Segmented } from "@/app/_ui/tabs";
import { ProjectFilter, useProjectFilter } from "../_parts/list-tools";
import { Learning } from "./learning";
import { Report } from "./report";

const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days" };

export default function AnalyticsPage(): ReactNode {
  const projectId = useProjectFilter();
  const [days, setDays] = useUrlState("days", "30");
  const period = { projectId, days: Number(days) };
  const summary = useQuery(trpc.analytics.summary.queryOptions(period, { placeholderData: keepPreviousData }));
  const actions = (
    <>
      <ProjectFilter className="w-36" />
      <Segmented label="Period" value={days} onChange={setDays} options={PERIODS} />
    </>
  );
  return (
    <Page title="Analytics" actions={actions}>
      <Loaded query={summary}>{(data) => <Report summary={data} />}</Loaded>
      <Learning {...period} />
    </Page>
  );
}
