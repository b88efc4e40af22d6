"use client";

import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { saveMarkdown } from "@/app/_lib/save-markdown";
import { type Outputs, trpc } from "@/app/_lib/trpc";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Button } from "@/app/_ui/button";
import { Input } from "@/app/_ui/inputs";
import { Markdown } from "@/app/_ui/markdown";
import { Page } from "@/app/_ui/page-frame";
import { Loaded, type Query } from "@/app/_ui/states";
import { parsePeriod } from "@/server/core/report/period";
import { ProjectFilter, Toolbar, useProjectFilter } from "../_parts/list-tools";

interface ReportPageProps {
  query: Query<Outputs["reports"]["run"]>;
  title: string;
  crumbs?: { href: string; label: string }[];
  toolbar?: ReactNode;
}

function Report({ query, ...page }: ReportPageProps): ReactNode {
  const { data } = query;
  const download = (
    <Button icon={Download} disabled={!data} onClick={() => data && saveMarkdown(data)}>
      Download
    </Button>
  );
  return (
    <Page {...page} actions={download}>
      <Loaded query={query}>
        {({ markdown }) => (
          <Markdown className="tabular-nums [&_table]:wrap-break-word [&_table]:block [&_table]:overflow-x-auto [&_td]:align-top">
            {markdown}
          </Markdown>
        )}
      </Loaded>
    </Page>
  );
}

function RunReport({ runId }: { runId: string }): ReactNode {
  const query = useQuery(trpc.reports.run.queryOptions({ runId }));
  return (
    <Report title="Report" crumbs={[{ href: `/runs/${encodeURIComponent(runId)}`, label: "Run" }]} query={query} />
  );
}

interface DayInputProps {
  label: string;
  day: string;
  onChange: (day: string) => void;
}

function DayInput({ label, day, onChange }: DayInputProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  // It follows the address, but not while it is typed in: half a date is no day, and must be left as it is.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = day;
  }, [day]);
  return (
    <Input
      ref={input}
      required
      type="date"
      min="2000-01-01"
      max="9999-12-31"
      aria-label={label}
      onChange={({ target }) => target.validity.valid && onChange(target.value)}
      className="w-36"
    />
  );
}

function PeriodReport(): ReactNode {
  const week = parsePeriod({}, Date.now());
  const projectId = useProjectFilter();
  const [from, setFrom] = useUrlState("from", week.from);
  const [to, setTo] = useUrlState("to", week.to);
  const query = useQuery(trpc.reports.period.queryOptions({ projectId, from, to }));
  const toolbar = (
    <Toolbar>
      <ProjectFilter className="w-40" />
      <span className="flex items-center gap-2">
        <DayInput label="First day" day={from} onChange={setFrom} />
        <span className="text-muted">to</span>
        <DayInput label="Last day" day={to} onChange={setTo} />
      </span>
    </Toolbar>
  );
  return <Report title="Reports" toolbar={toolbar} query={query} />;
}

export default function ReportsPage(): ReactNode {
  const [runId] = useUrlState("run");
  return runId ? <RunReport runId={runId} /> : <PeriodReport />;
}
