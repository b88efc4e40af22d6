import { claimMatcher, protectedMatcher } from "@/server/core/claims/claims";
import { isLockfile, isManifest } from "@/server/core/ecosystems/manifests";
import { isUnsettled } from "@/server/core/run/findings/decide-findings";
import { doubtsAbout, signablePlan, signature } from "@/server/core/run/plan/advance-plan";
import { changesSettings, ownGates } from "@/server/core/run/plan/plan-settings";
import type { Plan } from "@/server/core/run/plan/state";
import { approvalsMissing, whyNotMerge } from "@/server/core/run/shipping/may-merge";
import type { Actor } from "@/server/core/team/actor";
import { chosenIssueTokens } from "../run/budgets";
import { event, type RunEvent } from "../run/events";
import { issuesInOrder, must } from "../run/lookup";
import type { Run } from "../run/state";
import { LEAST_SHARE_TOKENS, POLICY_ID } from "./autonomy-settings";

/** Why the project's policy leaves this plan to a person, or null where it signs. */
export function whyNotSignByPolicy(run: Run, plan: Plan): string | null {
  const { settings } = must(run.survey, "survey");
  const { signTokens } = run.policy.autonomy;
  const { issues } = plan.draft;
  if (run.signed) return "It changes a signed plan.";
  if (plan.author) return `${plan.author.name} wrote it.`;
  if (ownGates(run).length === 0) return "The plan supplies the gates that would judge it.";
  if (changesSettings(run, plan)) return "The plan changes the set-up, the gates or the preview.";
  const named = issues.flatMap(({ claims }) => claims).find(protectedMatcher(settings.protected));
  if (named) return `It claims the protected ${named}.`;
  const tokens = issues.reduce((sum, contract) => sum + (chosenIssueTokens(run, contract) ?? LEAST_SHARE_TOKENS), 0);
  const count = (amount: number): string => amount.toLocaleString("en-US");
  return tokens > signTokens ? `Its issues add up to ${count(tokens)} tokens, over ${count(signTokens)}.` : null;
}

/** Why lights out leaves to a person a head that may merge, or null where it approves. */
export function whyNotApproveByPolicy(run: Run): string | null {
  const { size, policy } = run;
  const { settings, baseline } = must(run.signed, "signed plan");
  const { mergeLines, sensitivePaths } = policy.autonomy;
  const issues = issuesInOrder(run);
  if (policy.secondApprover) return "The project asks for two approvers.";
  if (settings.gates.length === 0) return "No gate has run.";
  const red = [...Object.values(baseline.alreadyRed).flat(), ...Object.keys(run.quarantined)];
  if (red.length > 0) return `The test "${red[0]}" is allowed to fail.`;
  const finding = Object.values(run.findings).find((each) => isUnsettled(each) || each.ruling);
  if (finding) return `The finding ${finding.id} is ${finding.status}.`;
  const partial = issues.find(
    ({ status, dropped, contract }) => status === "dropped" || dropped || contract.retires.length > 0,
  );
  if (partial)
    return `${partial.contract.key} ${partial.status === "dropped" || partial.dropped ? "was dropped" : "retires tests"}.`;
  if (!size || size.commit !== run.integration?.head) return "The change has not been measured yet.";
  if (size.selfReviewed) return "An attended agent reviewed its own work.";
  if (size.lines > mergeLines) return `It changes ${size.lines} lines, over ${mergeLines}.`;
  const manifest = size.files.find((path) => isManifest(path) || isLockfile(path));
  if (manifest) return `It changes ${manifest}, which can bring in a dependency.`;
  const sensitive =
    size.files.find(protectedMatcher(settings.protected)) ?? size.files.find(claimMatcher(sensitivePaths, true));
  return sensitive ? `It changes the sensitive ${sensitive}.` : null;
}

/** Signs and approves in the name of the policy, and of the person who set it. */
export function applyAutonomy(run: Run): RunEvent[] {
  const { autonomy } = run.policy;
  if (autonomy.level === "by-hand" || !autonomy.setBy || run.paused || run.halt) return [];
  const by: Actor = { id: POLICY_ID, name: `The policy that ${autonomy.setBy.name} set` };
  const signable = signablePlan(run);
  if (signable) {
    const { plan, baseline } = signable;
    if (doubtsAbout(run, plan, baseline).length > 0 || whyNotSignByPolicy(run, plan)) return [];
    return [event("autonomy.applied", { act: "sign", autonomy }), signature(run, plan, baseline, by)];
  }
  if (autonomy.level !== "lights-out" || approvalsMissing(run) === 0) return [];
  if (whyNotMerge(run) || whyNotApproveByPolicy(run)) return [];
  const commit = must(run.integration, "integration branch").head;
  return [event("autonomy.applied", { act: "approve", autonomy }), event("run.approved", { commit, by })];
}
