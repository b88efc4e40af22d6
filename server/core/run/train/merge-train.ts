import { event, type RunEvent } from "@/server/core/run/events";
import { hasOpenS1, raiseFindings } from "@/server/core/run/findings/decide-findings";
import { newFailure } from "@/server/core/run/issues/bail-out";
import { isCandidate, isHeld, outOfPlay, predecessors } from "@/server/core/run/issues/dependencies";
import { describeRedGates } from "@/server/core/run/issues/describe-failures";
import { blameFor } from "@/server/core/run/issues/judge-issues";
import type { Checks, Issue, IssueCommit } from "@/server/core/run/issues/state";
import { isFinished, issueAt, issuesInOrder, lastAttempt, must } from "@/server/core/run/lookup";
import { upstreamIssue } from "@/server/core/run/shipping/upstream";
import type { Run } from "@/server/core/run/state";
import type { Train } from "./state";

/** While coders work the train is off the critical path, so it waits until a trip is worth a run of the gates. */
const WORTH_A_TRIP = 3;

/** Those that `wants`, less any whose predecessors have neither merged nor boarded. */
function board(run: Run, out: Set<string>, wants: (issue: Issue) => boolean): Issue[] {
  const riders = new Set<Issue>();
  for (const issue of issuesInOrder(run)) {
    if (out.has(issue.contract.key) || issue.paused || !wants(issue)) continue;
    if (predecessors(run, issue, out).every((earlier) => earlier.status === "merged" || riders.has(earlier)))
      riders.add(issue);
  }
  return [...riders];
}

function isAccepted(issue: Issue): boolean {
  return issue.status === "accepted";
}

function mayPass(run: Run, issue: Issue): boolean {
  if (issue.status !== "judging") return isAccepted(issue);
  return isCandidate(issue) && !lastAttempt(issue).checks?.red.length && !isHeld(run, issue);
}

function rides(members: readonly IssueCommit[], issue: Issue): boolean {
  return members.some(({ key, commit }) => key === issue.contract.key && commit === issue.candidate?.commit);
}

/** Who should be on a train that leaves now, and whether it should overtake one that has left. */
function nextRiders(run: Run, out: Set<string>): { riders: Issue[]; urgent: boolean } {
  if (run.workToCarry)
    return { riders: board(run, out, (issue) => isAccepted(issue) && issue.upstream !== null), urgent: false };
  const accepted = board(run, out, isAccepted);
  const suspects = board(run, out, (issue) => isAccepted(issue) && rides(run.suspects, issue));
  if (suspects.length > 0) return { riders: suspects.slice(0, Math.ceil(suspects.length / 2)), urgent: false };

  const moving = issuesInOrder(run).filter(
    (issue) => !isFinished(issue) && !out.has(issue.contract.key) && !isHeld(run, issue),
  );
  const judging = moving.filter((issue) => issue.status === "judging");
  const moreToCome = moving.some(({ status }) => status === "coding" || (status === "waiting" && judging.length > 0));
  // With nothing more to come the train is on the critical path, so it takes commits that are still being judged.
  if (!moreToCome) return { riders: board(run, out, (issue) => mayPass(run, issue)), urgent: true };

  const awaited = judging.some(
    (issue) => lastAttempt(issue).checks?.inherited && blameFor(run, issue, out) === "unknown",
  );
  const alreadyTested = accepted.length === 1 && accepted[0]?.candidate?.base === run.integration?.head;
  return { riders: accepted.length >= WORTH_A_TRIP || awaited || alreadyTested ? accepted : [], urgent: false };
}

function blame(run: Run, train: Train, red: Checks["red"]): RunEvent[] {
  const text = describeRedGates(red).join("\n\n");
  const [only, second] = train.members;
  if (second) return [event("train.abandoned", { suspects: train.members })];
  const abandoned = event("train.abandoned", { suspects: [] });
  if (train.upstream) return [abandoned, upstreamIssue(run, { upstream: train.upstream, files: [], feedback: text })];
  if (!only) {
    const summary = "A gate that was run again on the integration branch is red.";
    const defects = [{ severity: "S2" as const, rule: "red-gate", summary, detail: text, anchor: null, repeats: null }];
    return [abandoned, ...raiseFindings(run, { source: "train", raisedOn: null, commit: train.onto, defects })];
  }
  const failure = newFailure({
    cause: "train",
    text: `Your change fails when merged with the run's other work, which is now in your workspace.\n\n${text}`,
    gates: red.map(({ gate }) => gate),
  });
  return [abandoned, event("attempt.failed", { issue: only.key, failure })];
}

/** An approval outlives only a train that brings no issue and changes no lockfile: a clean merge, or a rerun. */
export function approvalsOutliveLanding({ members, composed }: Train): boolean {
  return members.length === 0 && !composed?.relocked;
}

function advanceRunning(run: Run, train: Train, out: Set<string>): RunEvent[] {
  const aboard = board(run, out, (issue) => mayPass(run, issue) && rides(train.members, issue));
  const next = train.result || train.members.length === 0 ? null : nextRiders(run, out);
  if (aboard.length < train.members.length || (next?.urgent && next.riders.length > aboard.length)) {
    return [event("train.abandoned", { suspects: run.suspects })];
  }
  if (!train.result || !train.composed || !train.members.every(({ key }) => isAccepted(issueAt(run, key)))) return [];
  if (train.result.red.length > 0) return blame(run, train, train.result.red);
  const { commit } = train.composed;
  const review =
    run.lastReview?.generation === run.generation && run.lastReview.commit === commit ? run.lastReview : null;
  const verifying = Object.values(run.findings).some(
    (finding) => finding.commit === commit && finding.status === "unverified",
  );
  if (hasOpenS1(run) || review?.done === false || verifying) return [];
  const issues = train.members.map(({ key }) => key);
  return [event("train.landed", { commit, issues, keepsApprovals: approvalsOutliveLanding(train) })];
}

/** One train at a time: it tests all that is waiting as one tree, lands on green and bisects on red. */
export function advanceTrain(run: Run): RunEvent[] {
  if (!run.integration || run.paused || run.halt) return [];
  const out = outOfPlay(run);
  if (run.train) return advanceRunning(run, run.train, out);
  if (hasOpenS1(run)) return [];
  const empty = {
    number: run.trainCount + 1,
    onto: run.integration.head,
    members: [],
    upstream: null,
    freshGates: [],
    finalFor: null,
  };
  const issues = issuesInOrder(run);
  const upstream = run.workToCarry ? run.integration.base : run.upstream;
  if (upstream && issues.every((issue) => !issue.upstream || isFinished(issue))) {
    return [event("train.started", { ...empty, upstream })];
  }
  if (run.rerunGates.length > 0 && !run.workToCarry)
    return [event("train.started", { ...empty, freshGates: run.rerunGates })];
  const { riders } = nextRiders(run, out);
  if (riders.length === 0) return [];
  const members = riders.map(({ contract, candidate }) => ({
    key: contract.key,
    commit: must(candidate, "candidate").commit,
  }));
  const isLast = issues.filter((issue) => !isFinished(issue)).length === riders.length;
  return [event("train.started", { ...empty, members, finalFor: isLast ? run.generation : null })];
}

/** After a rewrite even a single issue is read again, since its review was of a change to other code. */
export function needsLastReview(run: Pick<Run, "order" | "issues" | "rewrites">): boolean {
  const planned = issuesInOrder(run).filter(({ upstream, settledUpstream }) => !upstream && !settledUpstream);
  return planned.length > 1 || run.rewrites !== undefined;
}

/** The review of the whole starts as soon as there is a whole to read, beside the last train's gates. */
export function startLastReview(run: Run): RunEvent[] {
  const { integration, train, generation } = run;
  if (!integration || run.lastReview?.generation === generation || !needsLastReview(run)) return [];
  const landed = integration.train !== null && issuesInOrder(run).every(isFinished) ? integration.head : undefined;
  const commit = train?.finalFor === generation ? train.composed?.commit : landed;
  if (!commit) return [];
  const base = train?.members.map(({ key }) => issueAt(run, key).upstream).findLast(Boolean) ?? integration.base;
  return [event("last-review.started", { generation, base, commit })];
}
