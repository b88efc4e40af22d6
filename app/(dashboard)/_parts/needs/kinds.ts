import {
  CircleAlert,
  CircleHelp,
  CirclePause,
  Coins,
  Gauge,
  GitMerge,
  GitPullRequest,
  type LucideIcon,
  OctagonAlert,
  PenLine,
  Scale,
  ShieldQuestion,
  Unplug,
} from "lucide-react";
import type { Tone } from "@/app/_ui/badge";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { Need } from "@/server/core/run/state";
import type { Permission } from "@/server/core/team/permissions";

export const NEED_KINDS: Record<Need["kind"], { icon: LucideIcon; tone: Tone; permission: Permission }> = {
  sign: { icon: PenLine, tone: "accent", permission: "sign" },
  question: { icon: CircleHelp, tone: "accent", permission: "steer" },
  blocked: { icon: CircleAlert, tone: "danger", permission: "steer" },
  finding: { icon: Scale, tone: "warning", permission: "waive" },
  waivers: { icon: ShieldQuestion, tone: "warning", permission: "waive" },
  budget: { icon: Coins, tone: "danger", permission: "raise-budget" },
  alarm: { icon: Gauge, tone: "warning", permission: "raise-budget" },
  stuck: { icon: Unplug, tone: "danger", permission: "steer" },
  paused: { icon: CirclePause, tone: "neutral", permission: "steer" },
  halted: { icon: OctagonAlert, tone: "danger", permission: "steer" },
  forge: { icon: GitPullRequest, tone: "warning", permission: "steer" },
  merge: { icon: GitMerge, tone: "success", permission: "approve" },
};

/** The page that says most about a need, if it has one of its own. */
export function pageOf(runId: string, { kind, issue }: Need): { href: string; label: string } | null {
  if (kind === "sign") return { href: `/runs/${runId}/plan`, label: "Read the plan" };
  if (kind === "merge" || kind === "forge") return { href: `/runs/${runId}/merge`, label: "Read the evidence" };
  return kind === "blocked" && issue ? { href: issuePath(runId, issue), label: "Open the issue" } : null;
}
