"use client";

import { Hourglass, Network, Radio } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useMemo, useRef } from "react";
import { formatCount, formatPercent, formatUsd } from "@/app/_lib/format";
import { useCommands } from "@/app/_lib/use-commands";
import { useUrlState } from "@/app/_lib/use-url-state";
import { Button } from "@/app/_ui/button";
import { EmptyState } from "@/app/_ui/states";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { RunStep } from "@/server/views/live-run";
import { IssueGraph } from "../../_parts/issue-graph";
import { Attention } from "./_live/attention";
import { Inspector } from "./_live/inspector";
import { groupSteps, likeliestStep, stepNumber } from "./_live/steps";
import { Timeline } from "./_live/timeline";
import { useRun } from "./run-context";

/** A graph of more issues than this is shown only on request. */
const GRAPH_UP_TO = 30;

function Figures(): ReactNode {
  const { head, issues } = useRun();
  const all = Object.values(issues);
  const shareOf = (key: string, used: number | null): number =>
    (used ?? 0) / (head.budgets.find(({ budget }) => budget === key)?.limit ?? Infinity);
  const share = Math.max(shareOf("run:tokens", head.tokens), shareOf("run:usd", head.costUsd));
  const merged = all.filter(({ status }) => status === "merged").length;
  const figures = [
    ["Merged", all.length > 0 ? `${merged} of ${all.length}` : "–", "Issues in the run's branch"],
    ["Tokens", formatCount(head.tokens), "Input and output, with cache reads at a tenth"],
    ["Of budget", formatPercent(share), "Of the run's budget in dollars or in tokens, whichever is nearer its end"],
    ["Cost", formatUsd(head.costUsd), "At the models' list prices, or those that an admin has set"],
    ["Cache hits", formatPercent(head.cacheHitRate), "The share of input that was read from the providers' caches"],
    [
      "Thrown away",
      formatCount(head.thrownAway),
      "Tokens spent on dropped or stranded issues, conflicted attempts and overtaken reviews",
    ],
  ];
  return (
    <dl className="flex flex-1 flex-wrap gap-x-4 gap-y-2 sm:gap-x-6">
      {figures.map(([label, value, about]) => (
        <div key={label} title={about} className="max-sm:nth-[3n]:hidden">
          <dt className="caption">{label}</dt>
          <dd className="font-semibold tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export default function ActivityPage(): ReactNode {
  const { runId, head, issues, steps } = useRun();
  const router = useRouter();
  const groups = useMemo(() => groupSteps({ issues, steps }), [issues, steps]);
  const graphed = groups.flatMap(({ issue }) => issue ?? []);
  const [chosen, choose] = useUrlState("step");
  const [graph, setGraph] = useUrlState("graph", graphed.length <= GRAPH_UP_TO ? "on" : "off");
  const inspector = useRef<HTMLElement>(null);
  const step = steps[`${runId}.${chosen}`] ?? likeliestStep(groups);
  const select = (next: RunStep): void => {
    choose(String(stepNumber(next)));
    // On a phone the inspector lies below the timeline.
    inspector.current?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };
  const selectIssue = (key: string): void => {
    const next = likeliestStep(groups.filter(({ id }) => id === key));
    if (next) select(next);
    else router.push(issuePath(runId, key));
  };
  const toggleGraph = (): void => setGraph(graph === "on" ? "off" : "on");
  const follow = chosen !== "" &&
    head.endedAt === null && { label: "Follow the run", icon: Radio, keys: "f", run: () => choose("") };
  useCommands("Activity", [
    follow,
    graphed.length > 1 && { label: "Show or hide the graph", icon: Network, keys: "v", run: toggleGraph },
  ]);
  return (
    <>
      <Attention />
      <div className="flex flex-1 max-lg:flex-col lg:min-h-0">
        <div className="flex min-w-0 flex-col lg:flex-1">
          <div className="flex shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-b px-4 py-2.5 md:px-5">
            <Figures />
            {follow && (
              <Button size="sm" variant="ghost" icon={Radio} onClick={follow.run}>
                Follow
              </Button>
            )}
            {graphed.length > 1 && (
              <Button
                size="sm"
                variant="ghost"
                icon={Network}
                aria-pressed={graph === "on"}
                onClick={toggleGraph}
                className="aria-pressed:bg-hover aria-pressed:text-fg"
              >
                Graph
              </Button>
            )}
          </div>
          {graphed.length > 1 && graph === "on" && (
            <div className="relative shrink-0 border-b">
              <IssueGraph
                issues={graphed}
                criticalPath={head.criticalPath}
                selected={step?.issue}
                onSelect={selectIssue}
                className="max-h-[36dvh]"
              />
            </div>
          )}
          <Timeline groups={groups} criticalPath={head.criticalPath} selected={step} onSelect={select} />
        </div>
        <section
          ref={inspector}
          aria-label="Inspector"
          className="flex min-w-0 shrink-0 flex-col max-lg:h-[75dvh] max-lg:border-t lg:w-[41%] lg:max-w-3xl lg:border-l"
        >
          {step ? <Inspector key={step.id} step={step} /> : <EmptyState icon={Hourglass} title="No work has started" />}
        </section>
      </div>
    </>
  );
}
