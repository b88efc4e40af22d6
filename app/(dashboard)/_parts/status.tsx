import {
  Ban,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleMinus,
  CirclePause,
  CircleX,
  GitMerge,
  LoaderCircle,
  type LucideIcon,
  ScanEye,
} from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "@/app/_lib/cn";
import { sentence } from "@/app/_lib/format";
import { Badge, type Tone } from "@/app/_ui/badge";
import type { GateEvidence } from "@/server/core/evidence/evidence";
import type { Severity } from "@/server/core/run/findings/defect";
import type { RunStatus } from "@/server/core/run/state";
import type { IssueSummary, RunStep } from "@/server/views/live-run";

type ShownStatus = RunStatus | IssueSummary["status"] | RunStep["status"] | GateEvidence["status"];

const LOOKS: Record<ShownStatus, [LucideIcon, Tone, label?: string]> = {
  planning: [LoaderCircle, "accent"],
  building: [LoaderCircle, "accent"],
  merging: [LoaderCircle, "violet"],
  running: [LoaderCircle, "accent"],
  coding: [CircleDot, "accent"],
  judging: [ScanEye, "warning"],
  "needs-human": [CircleAlert, "warning", "Needs a person"],
  paused: [CirclePause, "neutral"],
  waiting: [CircleDashed, "neutral"],
  "not-run": [Circle, "neutral"],
  ready: [CircleCheck, "success"],
  accepted: [CircleCheck, "success"],
  passed: [CircleCheck, "success"],
  done: [CircleCheck, "success"],
  merged: [GitMerge, "violet"],
  blocked: [CircleAlert, "danger"],
  failed: [CircleX, "danger"],
  error: [CircleAlert, "danger", "Could not run"],
  compared: [CircleCheck, "neutral"],
  cancelled: [Ban, "neutral"],
  dropped: [Ban, "neutral"],
  stopped: [CircleMinus, "neutral"],
  skipped: [CircleMinus, "neutral"],
};

export const TEXT_TONES: Record<Tone, string> = {
  neutral: "text-muted",
  accent: "text-accent",
  success: "text-success",
  warning: "text-warning",
  danger: "text-danger",
  violet: "text-violet",
};

export function statusLabel(status: ShownStatus): string {
  return LOOKS[status][2] ?? sentence(status);
}

export function StatusIcon({ status, className }: { status: ShownStatus; className?: string }): ReactNode {
  const [Icon, tone] = LOOKS[status];
  return (
    <Icon
      role="img"
      aria-label={statusLabel(status)}
      className={cn(TEXT_TONES[tone], Icon === LoaderCircle && "motion-safe:animate-spin", className)}
    />
  );
}

export function StatusBadge({ status }: { status: ShownStatus }): ReactNode {
  const [Icon, tone] = LOOKS[status];
  return (
    <Badge tone={tone} dot={Icon === LoaderCircle ? "pulse" : true}>
      {statusLabel(status)}
    </Badge>
  );
}

const SEVERITY_TONES: Record<Severity, Tone> = { S1: "danger", S2: "danger", S3: "warning", S4: "neutral" };

export function SeverityBadge({ severity }: { severity: Severity }): ReactNode {
  return (
    <Badge tone={SEVERITY_TONES[severity]} className="rounded px-1.5 font-semibold">
      {severity}
    </Badge>
  );
}
