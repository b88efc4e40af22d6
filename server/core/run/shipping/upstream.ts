import { event, type RunEvent } from "../events";
import type { IssueDrop } from "../issues/evolve";
import { decideDrop } from "../issues/judge-issues";
import { isFinished, issuesInOrder, mergedFiles, must } from "../lookup";
import { contractSchema } from "../plan/contract";
import type { Run } from "../state";

/** The commits of the default branch that the run holds or is about to take in. If it loses one, it was rewritten. */
export function upstreamCommits(run: Run): string[] {
  const settling = issuesInOrder(run).map((issue) => (isFinished(issue) ? null : issue.upstream));
  const commits = [must(run.integration, "integration branch").base, run.upstream, run.train?.upstream, ...settling];
  return [...new Set(commits.filter((commit) => typeof commit === "string"))];
}

/** As `upstreamCommits`, also before the run has an integration branch. */
export function targetTips(run: Run): string[] {
  return run.integration ? upstreamCommits(run) : [must(run.survey, "survey").base];
}

/** After a rewrite there is no point in merging in a commit of the old history. */
export function dropsAtRewrite(run: Run): IssueDrop[] {
  return issuesInOrder(run).flatMap((issue) => (issue.upstream && !isFinished(issue) ? decideDrop(run, issue) : []));
}

/** Nothing is force-pushed, so work on a new history needs a new branch. */
export function upstreamRewritten(run: Run, commit: string): RunEvent {
  const { rewrites = [] } = run;
  const branch = `${rewrites[0]?.branch ?? run.branch}-${rewrites.length + 2}`;
  return event("upstream.rewritten", { commit, branch, dropped: dropsAtRewrite(run) });
}

/** Nobody approved a merge into a branch that only replaces a deleted one. */
export function approvalsOutliveRename(run: Run, branch: string): boolean {
  return run.successor !== branch;
}

export function upstreamRenamed(run: Run, branch: string): RunEvent {
  return event("upstream.renamed", { branch, keepsApprovals: approvalsOutliveRename(run, branch) });
}

export function upstreamDeleted(run: Run, successor: string | null): RunEvent[] {
  const gone = `The branch ${must(run.survey, "survey").defaultBranch} has been deleted, and Millwright will not bring it back.`;
  const way = successor
    ? `Restore it, then retry the run. A retry without it goes on with ${successor}, and asks for approval again.`
    : "Restore it or push another default branch, then retry the run.";
  return [event("upstream.deleted", { successor }), event("run.halted", { reason: `${gone} ${way}` })];
}

/** A merge of the default branch, or a carry-over to its new history, that conflicts or is red becomes an issue. */
export function upstreamIssue(run: Run, problem: { upstream: string; files: string[]; feedback: string }): RunEvent {
  const branch = must(run.survey, "survey").defaultBranch;
  const [title, situation] = run.workToCarry
    ? [
        run.title,
        `The history of ${branch} was rewritten during this run, and your workspace has the run's work on the new history. What the rewrite removed must stay removed.`,
      ]
    : [
        `Merge ${branch} into the run's branch`,
        `${branch} moved during this run and has been merged into your workspace.`,
      ];
  const contract = contractSchema.parse({
    key: `merge-${problem.upstream.slice(0, 7)}-${run.trainCount}`,
    title: title.slice(0, 200),
    objective: `${situation} Make its changes and the run's work together, keeping the intent of both.`,
    criteria: [
      "No conflict marker is left",
      `The behaviour added on ${branch} and the behaviour added by this run both hold`,
    ],
    claims: ["."],
    kind: "chore",
  });
  contract.claims = [...new Set([...problem.files, ...issuesInOrder(run).flatMap(mergedFiles)])];
  return event("issue.added", { contract, upstream: problem.upstream, feedback: problem.feedback });
}
