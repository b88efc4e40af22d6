import { isReady } from "@/server/core/readiness/readiness";
import type { Actor } from "@/server/core/team/actor";
import { isStalled } from "@/server/core/work/retry";
import { event, type RunEvent } from "../events";
import { returnToCoder } from "../issues/acts";
import type { Issue } from "../issues/state";
import { issueAt, issuesInOrder } from "../lookup";
import { unsignedPlan } from "../plan/advance-plan";
import { ownBaseline } from "../plan/plan-settings";
import type { Baseline } from "../plan/state";
import { refuse } from "../refuse";
import type { Run } from "../state";
import type { HostEventData } from "./evolve";

/** The hosts that a sandbox of this run was refused, and would be refused again. */
export function hostsToAllow(run: Run): string[] {
  return [...new Set(run.refusedHosts)].filter((host) => !run.policy.allowedHosts.includes(host));
}

function hasFailed(baseline: Baseline | null | undefined): boolean {
  return Boolean(baseline && baseline.problems.length + baseline.dropped.length > 0);
}

/** What was found out about the base, and may have come out so for want of a host. */
export function baseToRecheck(run: Run): HostEventData["host.allowed"]["recheck"] {
  if (!run.signed && !isReady(run)) return "survey";
  const plan = unsignedPlan(run);
  if (run.signed && !plan) return null;
  const hasGivenUp = !run.signed && run.setupAgent?.outcome?.how === "gave-up";
  return hasGivenUp || hasFailed(ownBaseline(run)) || hasFailed(plan?.baseline) ? "gates" : null;
}

/** Sending an issue back counts as having looked at its S1, which allowing a host is not. */
export function mayWantHost({ block }: Issue): boolean {
  return block !== null && block.limit !== "s1";
}

/** Tries again what the refusal may have stopped: the base, failing work, and the issue named or else each blocked one. */
export function allowHost(
  run: Run,
  { host, issue: key, by }: { host: string; issue?: string | null; by: Actor },
): RunEvent[] {
  if (!run.refusedHosts.includes(host)) {
    const others = hostsToAllow(run).join(", ");
    refuse(`This run was not refused ${host}.${others && ` It was refused: ${others}.`}`, "not-found");
  }
  const blocked = (key ? [issueAt(run, key)] : issuesInOrder(run)).filter(mayWantHost);
  const text = `${by.name} has allowed set-up to reach ${host}. Try again.`;
  return [
    event("host.allowed", { host, recheck: baseToRecheck(run), by }),
    ...Object.entries(run.work).flatMap(([key, work]) => (isStalled(work) ? [event("work.retried", { key, by })] : [])),
    ...blocked.flatMap(({ contract }) => returnToCoder(run, { issue: contract.key, text, by })),
  ];
}
