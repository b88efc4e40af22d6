import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";

export const TONES = {
  neutral: "bg-hover text-muted",
  accent: "bg-accent/10 text-accent",
  success: "bg-success/10 text-success",
  warning: "bg-warning/10 text-warning",
  danger: "bg-danger/10 text-danger",
  violet: "bg-violet/10 text-violet",
};
export type Tone = keyof typeof TONES;

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  dot?: boolean | "pulse";
  className?: string;
  children: ReactNode;
}

export function Badge({ tone = "neutral", icon: Icon, dot, className, children }: BadgeProps): ReactNode {
  return (
    <span
      className={cn(
        "inline-flex h-5 shrink-0 items-center gap-1.5 whitespace-nowrap rounded-full px-2 font-medium text-xs",
        TONES[tone],
        className,
      )}
    >
      {Icon && <Icon className="size-3" />}
      {dot && <span className={cn("size-1.5 rounded-full bg-current", dot === "pulse" && "animate-pulse")} />}
      {children}
    </span>
  );
}
