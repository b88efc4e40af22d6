import type { RepoSettings } from "@/server/core/settings/repo-settings";
import { differ } from "../differ";
import { decideOldDrop } from "../issues/decide-old-drop";
import { hasMergedWork, issuesInOrder } from "../lookup";
import type { Run } from "../state";
import { CONTRACT_CHANGED } from "./decide-revision";
import type { PlanRevision } from "./evolve";
import type { Plan } from "./state";

/** The rule for signatures of event versions 1 and 2, which brought back every dropped issue. Never change it. */
export function decideOldRevision(run: Run, { draft }: Plan, settings: RepoSettings): PlanRevision | undefined {
  if (!run.signed) return undefined;
  const revision: PlanRevision = { changed: [], dropped: [], rerunGates: null };
  for (const issue of issuesInOrder(run)) {
    const contract = draft.issues.find(({ key }) => key === issue.contract.key);
    if (contract && (issue.status === "dropped" || differ(issue.contract, contract))) {
      const feedback = issue.attempts.length > 0 ? [CONTRACT_CHANGED] : [];
      revision.changed.push({ issue: contract.key, unblocked: issue.block?.limit !== "s1", feedback });
    }
    if (!contract && !issue.upstream && !hasMergedWork(issue)) revision.dropped.push(decideOldDrop(run, issue));
  }
  if (differ(run.signed.settings, settings))
    revision.rerunGates = run.integration?.train ? settings.gates.map(({ name }) => name) : [];
  return revision;
}
