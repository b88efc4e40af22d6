import {
  CircleAlert,
  CircleHelp,
  CirclePause,
  Coins,
  DatabaseZap,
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
import type { ReactNode } from "react";
import type { Tone } from "@/app/_ui/badge";
import { issuePath } from "@/server/core/run/issues/issue-path";
import type { Need } from "@/server/core/run/state";
import type { Permission } from "@/server/core/team/permissions";
import { FindingsNeed, MergeNeed, SignNeed } from "./decision-needs";
import { BudgetNeed, CacheNeed, ForgeNeed, IssueNeed, type NeedProps, QuestionNeed, StoppedNeed } from "./small-needs";

interface NeedKind {
  icon: LucideIcon;
  tone: Tone;
  permission: Permission;
  Panel: (props: NeedProps) => ReactNode;
}

export const NEED_KINDS: Record<Need["kind"], NeedKind> = {
  sign: { icon: PenLine, tone: "accent", permission: "sign", Panel: SignNeed },
  question: { icon: CircleHelp, tone: "accent", permission: "steer", Panel: QuestionNeed },
  blocked: { icon: CircleAlert, tone: "danger", permission: "steer", Panel: IssueNeed },
  finding: { icon: Scale, tone: "warning", permission: "waive", Panel: FindingsNeed },
  waivers: { icon: ShieldQuestion, tone: "warning", permission: "waive", Panel: FindingsNeed },
  budget: { icon: Coins, tone: "danger", permission: "raise-budget", Panel: BudgetNeed },
  alarm: { icon: Gauge, tone: "warning", permission: "raise-budget", Panel: BudgetNeed },
  cache: { icon: DatabaseZap, tone: "warning", permission: "steer", Panel: CacheNeed },
  stuck: { icon: Unplug, tone: "danger", permission: "steer", Panel: StoppedNeed },
  paused: { icon: CirclePause, tone: "neutral", permission: "steer", Panel: IssueNeed },
  halted: { icon: OctagonAlert, tone: "danger", permission: "steer", Panel: StoppedNeed },
  forge: { icon: GitPullRequest, tone: "warning", permission: "steer", Panel: ForgeNeed },
  merge: { icon: GitMerge, tone: "success", permission: "approve", Panel: MergeNeed },
};

/** The page that says most about a need, if it has one of its own. */
export function pageOf(runId: string, { kind, issue }: Need): { href: string; label: string } | null {
  if (kind === "sign") return { href: `/runs/${runId}/plan`, label: "Read the plan" };
  if (kind === "merge" || kind === "forge") return { href: `/runs/${runId}/merge`, label: "Read the evidence" };
  return kind === "blocked" && issue ? { href: issuePath(runId, issue), label: "Open the issue" } : null;
}
