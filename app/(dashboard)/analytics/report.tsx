import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import { formatCount, formatDuration, formatPercent, formatUsd, plural } from "@/app/_lib/format";
import type { Outputs } from "@/app/_lib/trpc";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Section, Stat } from "@/app/_ui/card";
import { EmptyState } from "@/app/_ui/states";
import { Segmented } from "@/app/_ui/tabs";
import type { Share } from "@/server/analytics/read-spending";
import { type Cost, hitRateOf } from "@/server/core/models/cost";
import { type Bar, BarSection, Columns, countBars } from "./charts";

type Summary = Outputs["analytics"]["summary"];

const MEANINGS: Record<string, string> = {
  contract: "Broke its contract",
  gate: "A gate was red",
  review: "A finding in review",
  train: "Red when merged with others",
  conflict: "A merge conflict",
  person: "Sent back by a person",
  S1: "S1 · stops the run",
  S2: "S2 · back to the coder",
  S3: "S3 · needs a waiver",
  S4: "S4 · nit",
};
const dayFormat = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

function cost({ usd, calls, unpricedCalls }: Cost): string {
  if (unpricedCalls === 0) return formatUsd(usd);
  return unpricedCalls === calls ? formatUsd(null) : `${formatUsd(usd)}+`;
}

function Figures({ summary: { spending, runs, issues } }: { summary: Summary }): ReactNode {
  const { unpricedCalls, tokens, inputTokens } = spending.total;
  const costHint =
    unpricedCalls > 0 ? `${plural(unpricedCalls, "call")} without a price` : `${formatCount(tokens)} tokens`;
  const duration = (ms: number | null): string => (ms === null ? "–" : formatDuration(ms));
  return (
    <div className="grid grid-cols-2 gap-3 lg:grid-cols-5">
      <Stat label="Cost" value={cost(spending.total)} hint={costHint} />
      <Stat
        label="Cache hit rate"
        value={formatPercent(hitRateOf(spending.total))}
        hint={`of ${formatCount(inputTokens)} input tokens`}
      />
      <Stat label="Runs merged" value={runs.merged} hint={`of ${runs.filed} filed`} />
      <Stat
        label="Median time to merge"
        value={duration(runs.mergeMs)}
        hint={runs.readyMs === null ? "No run is ready yet" : `${duration(runs.readyMs)} to ready`}
      />
      <Stat
        label="First-pass rate"
        value={formatPercent(issues.merged ? issues.firstPass / issues.merged : null)}
        hint={`of ${plural(issues.merged, "merged issue")}`}
      />
    </div>
  );
}

export function Report({ summary }: { summary: Summary }): ReactNode {
  const { spending, runs } = summary;
  const [unit, setUnit] = useUrlState("unit", spending.total.usd > 0 ? "usd" : "tokens");
  if (runs.filed === 0 && spending.total.calls === 0) {
    return (
      <EmptyState icon={ChartColumn} title="No runs in this period">
        Cost, speed and quality show here once a brief is filed.
      </EmptyState>
    );
  }
  const bar = (share: Share): Bar => ({
    name: share.name,
    detail: share.detail,
    note: `${formatPercent(hitRateOf(share))} cached`,
    href: share.runId && `/runs/${share.runId}`,
    ...(unit === "usd"
      ? { value: share.usd, text: cost(share) }
      : { value: share.tokens, text: formatCount(share.tokens) }),
  });
  const counts = (groups: Summary["failures"]): Bar[] => countBars(groups, (name) => MEANINGS[name] ?? name);
  const list = (title: string, shares: Share[], empty = "Nothing was spent."): ReactNode => (
    <BarSection title={title} bars={shares.map(bar).sort((a, b) => b.value - a.value)} empty={empty} />
  );
  return (
    <>
      <Figures summary={summary} />
      <Section
        title="Spending by day"
        actions={<Segmented label="Unit" value={unit} onChange={setUnit} options={{ usd: "Cost", tokens: "Tokens" }} />}
      >
        <Columns
          bars={spending.day.map((day) => ({ ...bar(day), name: dayFormat.format(new Date(day.name)) }))}
          format={unit === "usd" ? formatUsd : formatCount}
        />
      </Section>
      <div className="grid gap-x-4 gap-y-8 lg:grid-cols-[3fr_4fr_3fr]">
        {list("By role", spending.role)}
        {list("By model", spending.model)}
        {list("By provider", spending.provider)}
      </div>
      <div className="grid gap-x-4 gap-y-8 lg:grid-cols-2">
        {list("Costliest runs", spending.run, "Nothing was spent on a run.")}
        {list("Costliest issues", spending.issue, "Nothing was spent on an issue.")}
        <BarSection title="Why attempts failed" bars={counts(summary.failures)} empty="No attempt failed." />
        <BarSection title="Findings by severity" bars={counts(summary.findings)} empty="There were no findings." />
      </div>
    </>
  );
}
