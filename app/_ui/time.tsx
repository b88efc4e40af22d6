import { type ReactNode, useEffect, useState } from "react";

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

/** "5m ago", with the exact time on hover. */
export function Time({ at, className }: { at: Date | number | string; className?: string }): ReactNode {
  const date = new Date(at);
  const ahead = date.getTime() - useNow(30_000);
  const unit = UNITS.find(([, ms]) => Math.abs(ahead) >= ms);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()} className={className}>
      {unit ? relative.format(Math.round(ahead / unit[1]), unit[0]) : "just now"}
    </time>
  );
}
