import Link from "next/link";
import type { ReactNode } from "react";
import { Card, Section } from "@/app/_ui/card";
import { Tooltip } from "@/app/_ui/tooltip";

export interface Bar {
  name: string;
  value: number;
  /** The value as it is shown. */
  text: string;
  detail?: string;
  /** Shown beside the value. */
  note?: string;
  href?: string;
}

export function countBars(groups: { name: string; count: number }[], labelOf: (name: string) => string): Bar[] {
  return groups.map(({ name, count }) => ({ name: labelOf(name), value: count, text: String(count) }));
}

function percentOfLargest(bars: Bar[]): (bar: Bar) => string {
  const largest = Math.max(...bars.map(({ value }) => value)) || 1;
  return ({ value }) => `${(value / largest) * 100}%`;
}

type BarSectionProps = { title: string; description?: string; bars: Bar[]; empty: string };

export function BarSection({ bars, empty, ...section }: BarSectionProps): ReactNode {
  const width = percentOfLargest(bars);
  return (
    <Section {...section}>
      <Card className="flex-1 p-2">
        {bars.length === 0 && <p className="grid h-full min-h-16 place-items-center text-muted">{empty}</p>}
        <ul className="grid grid-cols-1 gap-1">
          {bars.map((bar) => (
            <li key={`${bar.href} ${bar.name}`} className="flex h-7 items-center gap-3 pr-2">
              <div className="relative flex h-full min-w-0 flex-1 items-center">
                <div className="absolute inset-y-0 rounded bg-accent/10" style={{ width: width(bar) }} />
                <span className="relative truncate px-2">
                  {bar.href ? (
                    <Link href={bar.href} prefetch={false} className="hover:underline">
                      {bar.name}
                    </Link>
                  ) : (
                    bar.name
                  )}
                  {bar.detail && <span className="ml-2 caption">{bar.detail}</span>}
                </span>
              </div>
              {bar.note && <span className="min-w-18 text-right caption tabular-nums">{bar.note}</span>}
              <span className="min-w-12 text-right tabular-nums">{bar.text}</span>
            </li>
          ))}
        </ul>
      </Card>
    </Section>
  );
}

export function Columns({ bars, format }: { bars: Bar[]; format: (value: number) => string }): ReactNode {
  const height = percentOfLargest(bars);
  const largest = Math.max(...bars.map(({ value }) => value));
  const spoken = bars.filter(({ value }) => value > 0).map(({ name, text }) => `${name}: ${text}`);
  return (
    <Card className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-2 p-4 caption">
      <div className="-my-2 flex flex-col justify-between text-right tabular-nums">
        <span>{format(largest)}</span>
        <span>{format(largest / 2)}</span>
        <span>{format(0)}</span>
      </div>
      <div
        role="img"
        aria-label={spoken.join(", ") || "Nothing was spent"}
        className="relative flex h-40 min-w-0 border-y before:absolute before:inset-x-0 before:top-1/2 before:border-line before:border-t"
      >
        {bars.map((bar) => (
          <Tooltip key={bar.name} content={`${bar.name}: ${bar.text}`}>
            <div className="relative flex min-w-0 flex-1 items-end justify-center hover:bg-hover/60">
              <div className="w-3/4 max-w-10 rounded-t-sm bg-primary" style={{ height: height(bar) }} />
            </div>
          </Tooltip>
        ))}
      </div>
      <div className="col-start-2 flex justify-between">
        <span>{bars[0]?.name}</span>
        <span>{bars.at(-1)?.name}</span>
      </div>
    </Card>
  );
}
