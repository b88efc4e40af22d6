import type { Actor } from "@/server/core/team/actor";
import { type IssueDrop, nextGeneration, recordDrop } from "../issues/evolve";
import { issuesInOrder, must } from "../lookup";
import type { Reducers, Run } from "../state";

export interface ShippingEventData {
  "run.approved": { commit: string; by: Actor };
  "run.merge-left": { reason: string; command: string };
  "run.merged": { commit: string };
  "branch.published": { commit: string };
  "branch.measured": NonNullable<Run["size"]>;
  "upstream.moved": { commit: string };
  /** The default branch, now at `commit`, has lost history that the run had taken in. The run goes on as `branch`. */
  "upstream.rewritten": { commit: string; branch: string; dropped: IssueDrop[] };
  "upstream.renamed": { branch: string; keepsApprovals: boolean };
  /** The default branch is gone, and nothing shows that it was renamed. A retry goes on with `successor`. */
  "upstream.deleted": { successor: string | null };
}

export const shippingReducers: Reducers<ShippingEventData> = {
  "branch.published": (run, { commit }) => {
    must(run.integration, "integration branch").published = commit;
  },
  "branch.measured": (run, size) => {
    run.size = size;
  },
  "run.approved": (run, { commit, by }, at) => {
    run.approvals = [...run.approvals.filter((approval) => approval.by.id !== by.id), { by, at, commit }];
    run.manualMerge = null;
  },
  "run.merge-left": (run, manualMerge) => {
    run.manualMerge = manualMerge;
  },
  "run.merged": (run, _, at) => {
    run.ended = { how: "merged", at };
  },
  "upstream.moved": (run, { commit }) => {
    run.upstream = commit;
  },
  "upstream.rewritten": (run, { commit, branch, dropped }) => {
    const { base, head, tests } = must(run.integration, "integration branch");
    run.rewrites = [...(run.rewrites ?? []), { base, commit, branch: run.branch, head }];
    run.workToCarry ??= { base, head };
    // The tests stay, since those that the run added must still pass on the new history.
    run.integration = { base: commit, head: commit, tests, train: null, published: null };
    must(run.survey, "survey").base = commit;
    for (const drop of dropped) recordDrop(run, drop);
    // The work of an issue that merges the default branch holds a commit that may be gone, so nobody may check it out.
    for (const issue of issuesInOrder(run)) if (issue.upstream) issue.kept = null;
    run.branch = branch;
    run.upstream = run.train = run.manualMerge = null;
    run.suspects = [];
    run.isProofDue = false;
    run.approvals = [];
    nextGeneration(run, null);
    if (run.forge.pull) run.forge.outdatedPull = run.forge.pull.number;
    run.forge.pull = run.forge.hold = run.forge.red = null;
  },
  "upstream.renamed": (run, { branch, keepsApprovals }) => {
    must(run.survey, "survey").defaultBranch = branch;
    if (!keepsApprovals) run.approvals = [];
    delete run.successor;
    run.manualMerge = null;
    // The pull request is looked up again: a forge either moves it to the new name or closes it.
    run.forge.pull = null;
  },
  "upstream.deleted": (run, { successor }) => {
    run.successor = successor;
  },
};
