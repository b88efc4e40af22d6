import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { changeBetween } from "@/server/core/settings/settings-change";
import { differ } from "../differ";
import { decideDrop } from "../issues/judge-issues";
import { hasMergedWork, issuesInOrder } from "../lookup";
import type { Run } from "../state";
import { stayingDropped } from "./check-plan";
import type { PlanRevision } from "./evolve";
import { awaitsTool } from "./plan-settings";
import type { Plan } from "./state";

export const CONTRACT_CHANGED =
  "A new version of the plan changed this issue's contract. Bring the work in line with it.";
const RESTORED = "This issue was dropped, and a new version of the plan has brought it back. Finish it.";

/** What signing this plan with these settings does to the work under an earlier version, if there is one. */
export function decideRevision(run: Run, plan: Plan, settings: RepoSettings): PlanRevision | undefined {
  if (!run.signed) return undefined;
  const { draft } = plan;
  const revision: PlanRevision = { changed: [], dropped: [], rerunGates: null };
  const stayDropped = stayingDropped(run, draft);
  for (const issue of issuesInOrder(run)) {
    const contract = draft.issues.find(({ key }) => key === issue.contract.key);
    if (stayDropped.includes(issue.contract.key)) continue;
    if (!contract) {
      if (!issue.upstream && !issue.isUnplanned && !hasMergedWork(issue)) revision.dropped.push(decideDrop(run, issue));
    } else if (issue.status === "dropped" || differ(issue.contract, contract)) {
      // Its findings stand until its code has been judged under the new contract.
      const why = differ(issue.contract, contract) ? CONTRACT_CHANGED : RESTORED;
      const feedback = issue.attempts.length > 0 ? [why] : [];
      revision.changed.push({ issue: contract.key, unblocked: issue.block?.limit !== "s1", feedback });
    }
  }
  if (!differ(run.signed.settings, settings)) return revision;
  // What passed the old gates has not passed the new ones. A gate that awaits its tool runs when that merges.
  const waits = awaitsTool(run, plan);
  const rerunGates = run.integration?.train && !waits ? settings.gates.map(({ name }) => name) : [];
  const newGates = changeBetween(run.signed.settings, settings).gates?.map(({ name }) => name);
  return { ...revision, rerunGates, ...(newGates && { newGates }) };
}
