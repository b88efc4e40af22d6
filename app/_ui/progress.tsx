import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";

const FILLS = { accent: "bg-primary", success: "bg-success" };

interface ProgressProps {
  label: string;
  value: number;
  max: number;
  tone?: keyof typeof FILLS;
  className?: string;
}

export function Progress({ label, value, max, tone = "accent", className }: ProgressProps): ReactNode {
  const percent = max > 0 ? Math.min(100, (value / max) * 100) : 0;
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.round(percent)}
      className={cn("h-1.5 overflow-hidden rounded-full bg-hover", className)}
    >
      <div className={cn("h-full rounded-full transition-[width]", FILLS[tone])} style={{ width: `${percent}%` }} />
    </div>
  );
}
