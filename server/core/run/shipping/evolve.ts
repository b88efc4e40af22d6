import type { Reducers } from "@/server/core/run/events";
import { dropIssue } from "@/server/core/run/issues/evolve";
import { isFinished, issuesInOrder, must } from "@/server/core/run/lookup";
import type { ShippingEventData } from "./events";

export const shippingReducers: Reducers<keyof ShippingEventData> = {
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
  "upstream.rewritten": (run, { commit, branch }) => {
    const integration = must(run.integration, "integration branch");
    const { base, head } = integration;
    run.rewrites = [...(run.rewrites ?? []), { base, commit, branch: run.branch, head }];
    run.workToCarry ??= { base, head };
    // The tests stay, since those that the run added must still pass on the new history.
    Object.assign(integration, { base: commit, head: commit, train: null, published: null });
    must(run.survey, "survey").base = commit;
    for (const issue of issuesInOrder(run).filter(({ upstream }) => upstream)) {
      if (!isFinished(issue)) dropIssue(run, issue);
      // Its work holds a commit that may be gone, so nobody may check it out.
      issue.kept = null;
    }
    Object.assign(run, { branch, upstream: null, train: null, suspects: [], approvals: [], manualMerge: null });
    run.generation += 1;
    if (run.forge.pull) run.forge.outdatedPull = run.forge.pull.number;
    Object.assign(run.forge, { pull: null, hold: null, red: null });
  },
  "upstream.renamed": (run, { branch }) => {
    must(run.survey, "survey").defaultBranch = branch;
    // Nobody approved a merge into a branch that only took the place of a deleted one.
    if (run.successor === branch) run.approvals = [];
    delete run.successor;
    run.manualMerge = null;
    // The pull request is looked up again: a forge either moves it to the new name or closes it.
    run.forge.pull = null;
  },
  "upstream.deleted": (run, { successor }) => {
    run.successor = successor;
  },
};
