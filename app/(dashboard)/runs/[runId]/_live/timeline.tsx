import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { cn } from "@/app/_lib/cn";
import { formatCount, formatDuration, formatUsd } from "@/app/_lib/format";
import { useNow } from "@/app/_ui/time";
import type { RunStep } from "@/server/views/live-run";
import { StatusIcon } from "../../../_parts/status";
import { type Group, groupIdOf, likeliestStep, runsGates, stepLabel, workingTime } from "./steps";

const ROW_HEIGHT = 30;
const COLUMNS =
  "grid grid-cols-[minmax(0,11.5rem)_minmax(0,1fr)] items-center gap-x-3 px-4 sm:grid-cols-[11.5rem_minmax(0,1fr)_2.75rem_2.75rem] md:px-5";
const FIGURE = "text-right caption tabular-nums max-sm:hidden";

const FILLS = {
  Writing: "bg-primary",
  Judging: "bg-violet/80",
  Gates: "bg-success/80",
  Failed: "bg-danger",
  Other: "bg-line-strong",
};

function fillOf(step: RunStep): string {
  if (step.status === "failed") return FILLS.Failed;
  if (step.status === "stopped") return FILLS.Other;
  if (runsGates(step)) return FILLS.Gates;
  if (step.kind === "code" || step.kind === "plan") return FILLS.Writing;
  return step.thread ? FILLS.Judging : FILLS.Other;
}

function Legend(): ReactNode {
  return (
    <p aria-hidden className="flex h-8 shrink-0 items-center gap-3.5 border-t px-4 caption md:px-5">
      {Object.entries(FILLS).map(([name, fill]) => (
        <span key={name} className="flex items-center gap-1.5">
          <span className={cn("size-2 rounded-xs", fill)} />
          {name}
        </span>
      ))}
    </p>
  );
}

/** Gates and their reviewer run side by side, so in a group's row each takes half of the height. */
function laneOf({ kind, thread }: RunStep): string {
  if (kind === "code" || kind === "plan") return "inset-y-0";
  return thread ? "top-0 h-1" : "bottom-0 h-1";
}

interface BarsProps {
  steps: RunStep[];
  stacked: boolean;
  place: (time: number | null) => number;
}

function Bars({ steps, stacked, place }: BarsProps): ReactNode {
  return (
    <span className="relative h-2.5">
      {steps.map((step) => {
        if (step.startedAt === null) return null;
        const left = place(step.startedAt);
        const look = [stacked ? laneOf(step) : "inset-y-0", fillOf(step), step.status === "running" && "animate-pulse"];
        return (
          <span
            key={step.id}
            className={cn("absolute min-w-0.5 rounded-xs", look)}
            style={{ left: `${left}%`, width: `${place(step.endedAt) - left}%` }}
          />
        );
      })}
    </span>
  );
}

function Spent({ steps }: { steps: RunStep[] }): ReactNode {
  const tokens = steps.reduce((sum, step) => sum + step.tokens, 0);
  const priced = tokens > 0 && steps.every(({ costUsd }) => costUsd !== null);
  return (
    <>
      <span className={FIGURE}>{tokens > 0 && formatCount(tokens)}</span>
      <span className={FIGURE}>{priced && formatUsd(steps.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0))}</span>
    </>
  );
}

function GroupName({ group: { label, issue, steps }, open }: { group: Group; open: boolean }): ReactNode {
  const status =
    issue?.status ?? (steps.some(({ endedAt }) => endedAt === null) ? "running" : (steps.at(-1)?.status ?? "done"));
  return (
    <>
      <ChevronRight
        className={cn("-ml-1 size-3.5 text-muted", open && "rotate-90", steps.length === 0 && "invisible")}
      />
      <StatusIcon status={status} />
      <span title={issue?.title} className="truncate font-medium">
        {label}
      </span>
    </>
  );
}

interface TimelineProps {
  groups: Group[];
  criticalPath: string[];
  selected: RunStep | undefined;
  onSelect: (step: RunStep) => void;
}

/** The tree of a run's work, with a bar for each step. */
export function Timeline({ groups, criticalPath, selected, onSelect }: TimelineProps): ReactNode {
  const [toggled, setToggled] = useState<Record<string, boolean>>({});
  const scroller = useRef<HTMLDivElement>(null);
  const now = Math.max(useNow(500), Date.now());
  const time = workingTime(
    groups.flatMap(({ steps }) => steps),
    now,
  );
  const place = (at: number | null): number => (time.at(at ?? now) / Math.max(time.total, 1)) * 100;
  const isOpen = ({ id }: Group): boolean => toggled[id] ?? (selected !== undefined && groupIdOf(selected) === id);
  const rows = groups.flatMap((group): { group: Group; step?: RunStep }[] => [
    { group },
    ...(isOpen(group) ? group.steps.map((step) => ({ group, step })) : []),
  ]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
    paddingEnd: 8,
  });
  const reveal = useEffectEvent((id: string | undefined): void => {
    const index = rows.findIndex(({ step }) => step && step.id === id);
    if (index >= 0) list.scrollToIndex(index);
  });
  useEffect(() => reveal(selected?.id), [selected?.id]);
  const toggle = (group: Group): void => {
    const step = isOpen(group) ? undefined : likeliestStep([group]);
    setToggled({ ...toggled, [group.id]: !isOpen(group) });
    if (step) onSelect(step);
  };
  return (
    <section aria-label="Timeline" className="flex min-h-0 flex-1 flex-col">
      <div className={cn(COLUMNS, "h-8 shrink-0 caption")}>
        <span>Work</span>
        <span className="flex justify-between tabular-nums" title="Time in which nothing ran is left out">
          <span>0</span>
          <span>{formatDuration(time.total)}</span>
        </span>
        <span className={FIGURE}>Tokens</span>
        <span className={FIGURE}>Cost</span>
      </div>
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto max-lg:max-h-96">
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const { group, step } = rows[index] as (typeof rows)[number];
            const critical = criticalPath.includes(group.id);
            const current = step !== undefined && step.id === selected?.id;
            return (
              <button
                key={step?.id ?? group.id}
                type="button"
                data-row
                aria-expanded={step ? undefined : isOpen(group)}
                aria-current={current || undefined}
                onClick={() => (step ? onSelect(step) : toggle(group))}
                className={cn(
                  COLUMNS,
                  "absolute w-full text-left -outline-offset-2 hover:bg-subtle",
                  critical && "shadow-[inset_2px_0_var(--color-accent)]",
                  current && "bg-accent/10 hover:bg-accent/10",
                )}
                style={{ top: start, height: ROW_HEIGHT }}
              >
                <span className="flex min-w-0 items-center gap-1.5">
                  {step ? (
                    <>
                      <StatusIcon status={step.status} className="ml-6 size-3.5" />
                      <span className="truncate">{stepLabel(step)}</span>
                    </>
                  ) : (
                    <GroupName group={group} open={isOpen(group)} />
                  )}
                  {critical && !step && <span className="sr-only">On the critical path</span>}
                </span>
                <Bars steps={step ? [step] : group.steps} stacked={!step} place={place} />
                <Spent steps={step ? [step] : group.steps} />
              </button>
            );
          })}
        </div>
      </div>
      <Legend />
    </section>
  );
}
