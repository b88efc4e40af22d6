import type { Role } from "@/server/core/library/roles";
import { type Conversation, conversationUsd, ISSUES, LAST_REVIEW } from "@/server/core/models/conversations";
import type { Pricing } from "@/server/core/models/price";
import { NO_USAGE } from "@/server/core/models/usage";
import type { Meter } from "@/server/core/work/meter-state";
import type { ExpectedCost } from "./describe-cost";

/** Their cost is known by the time that there is a plan. */
export const PLANNING_ROLES = ["triager", "setup", "planner", "plan-reviewer"];
export const BUILDING_ROLES: Role[] = ["coder", "reviewer", "verifier"];

interface CostBasis {
  issues: number;
  meter: Pick<Meter, "roles">;
  /** By role. An attended role has none. */
  models: Partial<Record<string, { id: string; pricing: Pricing }>>;
  /** For each past run like this one, what it spent after planning, over its number of issues. */
  pastUsdPerIssue: number[];
}

/** The middle of the past runs, but never so narrow as a few alike runs would make it. */
function pastRange(usdPerIssue: number[]): [number, number] {
  const sorted = usdPerIssue.toSorted((a, b) => a - b);
  const at = (share: number): number => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
  return [Math.min(at(0.1), at(0.5) / 1.5), Math.max(at(0.9), at(0.5) * 1.5)];
}

function modelledUsd({ issues, models }: CostBasis, size: "small" | "ordinary"): number {
  const usd = (role: string, conversation: Conversation): number =>
    (models[role] && conversationUsd(conversation, models[role].pricing)) ?? 0;
  const issue = Object.entries(ISSUES[size]).reduce((sum, [role, conversation]) => sum + usd(role, conversation), 0);
  return issues * issue + (issues > 1 ? usd("reviewer", LAST_REVIEW[size]) : 0);
}

/** Null where people's own agents do all the building. */
export function expectCost(basis: CostBasis): ExpectedCost | null {
  const { issues, meter, models, pastUsdPerIssue } = basis;
  const attended = BUILDING_ROLES.filter((role) => !models[role]);
  if (attended.length === BUILDING_ROLES.length) return null;
  const unpriced = Object.values(models).flatMap((model) => (model?.pricing(NO_USAGE) === null ? model.id : []));
  if (unpriced.length > 0) return { kind: "unknown", unpriced: [...new Set(unpriced)] };
  const planning = PLANNING_ROLES.reduce((sum, role) => sum + (meter.roles[role]?.usd ?? 0), 0);
  const lacksPlanning = PLANNING_ROLES.some((role) => meter.roles[role]?.unpricedCalls);
  const pastRuns = attended.length > 0 ? 0 : pastUsdPerIssue.length;
  const [low = 0, high = 0] =
    pastRuns > 0
      ? pastRange(pastUsdPerIssue).map((usd) => usd * issues)
      : [modelledUsd(basis, "small"), modelledUsd(basis, "ordinary")];
  return { kind: "range", lowUsd: planning + low, highUsd: planning + high, pastRuns, attended, lacksPlanning };
}
