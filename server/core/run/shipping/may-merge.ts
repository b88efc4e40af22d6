import { holdsUpMerge } from "../findings/decide-findings";
import { isFinished, issuesInOrder, planAt } from "../lookup";
import { unsignedPlan } from "../plan/advance-plan";
import { awaitedGates } from "../plan/plan-settings";
import { lacksLastReview } from "../reviews/whole";
import type { Run } from "../state";

/** Why the integration branch may not be approved, or null where it may. This is the whole rule. */
export function whyNotMerge(run: Run): string | null {
  const { integration } = run;
  if (run.ended) return `The run has been ${run.ended.how}.`;
  if (run.paused || run.halt) return "The run is paused.";
  if (!integration || run.planRequest || unsignedPlan(run)) return "The plan has not been signed.";
  const unfinished = issuesInOrder(run).find((issue) => !isFinished(issue));
  if (unfinished) return `The issue ${unfinished.contract.key} has not merged.`;
  if (integration.train === null) return "Nothing has merged.";
  const awaited = run.signed ? awaitedGates(run, planAt(run, run.signed.version)) : [];
  const lost = awaited.find(({ issue }) => run.issues[issue]?.status === "dropped");
  if (lost) return `The gate "${lost.gate}" needs ${lost.issue}, which was dropped. Edit the plan.`;
  if (run.train || run.upstream || run.rerunGates.length > 0) return "The branch is being tested again.";
  if (lacksLastReview(run)) return "The review of the whole has not finished.";
  const finding = Object.values(run.findings).find(holdsUpMerge);
  if (finding) return `The ${finding.severity} finding ${finding.id} is open.`;
  if (integration.published !== integration.head) return "The branch has not been pushed yet.";
  const { red } = run.forge;
  if (run.policy.forge && red?.commit === integration.head)
    return `The forge's checks are red: ${red.checks.join(", ")}.`;
  return null;
}

export function approvalsMissing(run: Pick<Run, "approvals" | "integration" | "policy">): number {
  const given = run.approvals.filter(({ commit }) => commit === run.integration?.head).length;
  return Math.max(0, (run.policy.secondApprover ? 2 : 1) - given);
}

/** Whether the default branch should be moved now. */
export function mayMerge(run: Run): boolean {
  return approvalsMissing(run) === 0 && !run.manualMerge && whyNotMerge(run) === null;
}
