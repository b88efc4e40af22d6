import { event, type RunEvent } from "../events";
import { hasOpenS1, raiseFindings } from "../findings/decide-findings";
import { findingsAtLanding } from "../findings/settle-findings";
import { newFailure } from "../issues/bail-out";
import { isCandidate, isHeld, predecessors, stoppedIssues } from "../issues/dependencies";
import { describeRedGates } from "../issues/describe-failures";
import { blameFor, conflicted } from "../issues/judge-issues";
import type { Checks, Issue, IssueCommit } from "../issues/state";
import { isFinished, issueAt, issuesInOrder, lastAttempt, must, planAt } from "../lookup";
import { awaitsTool } from "../plan/plan-settings";
import { isReviewedAsWhole, needsLastReview } from "../reviews/whole";
import { upstreamIssue } from "../shipping/upstream";
import type { Run } from "../state";
import type { Train } from "./state";

/** While coders work the train is off the critical path, so it waits until this many issues are accepted. */
const MIN_MEMBERS = 3;

/** The issues that `wants` picks, less any that waits for one that has neither merged nor been picked. */
function pickMembers(run: Run, stopped: Set<string>, wants: (issue: Issue) => boolean): Issue[] {
  const picked = new Set<Issue>();
  for (const issue of issuesInOrder(run)) {
    if (stopped.has(issue.contract.key) || issue.paused || !wants(issue)) continue;
    if (predecessors(run, issue, stopped).every((earlier) => earlier.status === "merged" || picked.has(earlier)))
      picked.add(issue);
  }
  return [...picked];
}

function isAccepted(issue: Issue): boolean {
  return issue.status === "accepted";
}

function mayPass(run: Run, issue: Issue): boolean {
  if (issue.status !== "judging") return isAccepted(issue);
  return isCandidate(issue) && !lastAttempt(issue).checks?.red.length && !isHeld(run, issue);
}

function isAmong(members: readonly IssueCommit[], issue: Issue): boolean {
  return members.some(({ key, commit }) => key === issue.contract.key && commit === issue.candidate?.commit);
}

/** The members of a train that starts now. An `urgent` one replaces a running train that has fewer. */
function nextMembers(run: Run, stopped: Set<string>): { picked: Issue[]; urgent: boolean } {
  // Until the run's work is on the rewritten history, only the issue that carries it over may merge.
  const isDue = (issue: Issue): boolean => isAccepted(issue) && (!run.workToCarry || issue.upstream !== null);
  const accepted = pickMembers(run, stopped, isDue);
  if (run.workToCarry) return { picked: accepted, urgent: false };
  const suspects = pickMembers(run, stopped, (issue) => isAccepted(issue) && isAmong(run.suspects, issue));
  if (suspects.length > 0) return { picked: suspects.slice(0, Math.ceil(suspects.length / 2)), urgent: false };

  const active = issuesInOrder(run).filter(
    (issue) => !isFinished(issue) && !stopped.has(issue.contract.key) && !isHeld(run, issue),
  );
  const judging = active.filter((issue) => issue.status === "judging");
  const moreToCome = active.some(({ status }) => status === "coding" || (status === "waiting" && judging.length > 0));
  // With nothing more to come the train is on the critical path, so it takes commits that are still being judged.
  if (!moreToCome) return { picked: pickMembers(run, stopped, (issue) => mayPass(run, issue)), urgent: true };

  const awaited = judging.some(
    (issue) => lastAttempt(issue).checks?.inherited && blameFor(run, issue, stopped) === "unknown",
  );
  const alreadyTested = accepted.length === 1 && accepted[0]?.candidate?.base === run.integration?.head;
  return { picked: accepted.length >= MIN_MEMBERS || awaited || alreadyTested ? accepted : [], urgent: false };
}

/** A red train of several is bisected. Otherwise its one member, or the merge of the default branch, goes to a coder. */
function handleRed(run: Run, train: Train, red: Checks["red"]): RunEvent[] {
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

/** A train whose commits do not apply together is given up, and a coder settles the conflict. */
export function trainConflicted(run: Run, { key, files }: { key: string; files: string[] }): RunEvent[] {
  const { upstream, members } = must(run.train, "train");
  const abandoned = event("train.abandoned", { suspects: run.suspects });
  const feedback = "The default branch has changed, and it conflicts with this run's work.";
  if (upstream) return [abandoned, upstreamIssue(run, { upstream, files, feedback })];
  const member = members.find((each) => each.key === key);
  return [abandoned, ...conflicted(run, { ...must(member, "such member"), files })];
}

/** An approval outlives only a train that brings no issue and changes no lockfile: a clean merge, or a rerun. */
export function approvalsOutliveLanding({ members, composed }: Train): boolean {
  return members.length === 0 && !composed?.relocked;
}

function advanceRunning(run: Run, train: Train, stopped: Set<string>): RunEvent[] {
  const remaining = pickMembers(run, stopped, (issue) => mayPass(run, issue) && isAmong(train.members, issue));
  const next = train.result || train.members.length === 0 ? null : nextMembers(run, stopped);
  if (remaining.length < train.members.length || (next?.urgent && next.picked.length > remaining.length)) {
    return [event("train.abandoned", { suspects: run.suspects })];
  }
  if (!train.result || !train.composed || !train.members.every(({ key }) => isAccepted(issueAt(run, key)))) return [];
  if (train.result.red.length > 0) return handleRed(run, train, train.result.red);
  const { commit } = train.composed;
  const review =
    run.lastReview?.generation === run.generation && run.lastReview.commit === commit ? run.lastReview : null;
  const verifying = Object.values(run.findings).some(
    (finding) => finding.commit === commit && finding.status === "unverified",
  );
  if (hasOpenS1(run) || review?.done === false || verifying) return [];
  const issues = train.members.map(({ key }) => key);
  const keepsApprovals = approvalsOutliveLanding(train);
  const [isReviewed, findings] = [isReviewedWithMember(run, train), findingsAtLanding(run, train)];
  return [event("train.landed", { commit, issues, keepsApprovals, isReviewed, findings })];
}

/** A gate that awaits its tool would fail the merge of the default branch, so that merge waits for the tool too. */
function upstreamToMerge(run: Run): string | null {
  return run.upstream && run.signed && !awaitsTool(run, planAt(run, run.signed.version)) ? run.upstream : null;
}

/** One train at a time: it tests all that is waiting as one tree, lands on green and bisects on red. */
export function advanceTrain(run: Run): RunEvent[] {
  if (!run.integration || run.paused || run.halt) return [];
  const stopped = stoppedIssues(run);
  if (run.train) return advanceRunning(run, run.train, stopped);
  if (hasOpenS1(run)) return [];
  const next = { number: run.trainCount + 1, onto: run.integration.head };
  const start = (fields: Partial<Train>): RunEvent[] => [
    event("train.started", { ...next, members: [], upstream: null, freshGates: [], finalFor: null, ...fields }),
  ];
  const issues = issuesInOrder(run);
  const upstream = run.workToCarry ? run.integration.base : upstreamToMerge(run);
  if (upstream && issues.every((issue) => !issue.upstream || isFinished(issue))) return start({ upstream });
  if (run.rerunGates.length > 0 && !run.workToCarry) return start({ freshGates: run.rerunGates });
  const { picked } = nextMembers(run, stopped);
  // The last issue was dropped, so no train has proved the head as a whole.
  if (run.isProofDue && issues.every(isFinished)) return start({ finalFor: run.generation });
  if (picked.length === 0) return [];
  const members = picked.map(({ contract, candidate }) => ({
    key: contract.key,
    commit: must(candidate, "candidate").commit,
  }));
  const isLast = issues.filter((issue) => !isFinished(issue)).length === picked.length;
  return start({ members, finalFor: isLast ? run.generation : null });
}

/** Whether the review of the train's one member is also that of the whole. */
function isReviewedWithMember(run: Run, { members }: Train): boolean {
  const [only, second] = members.map(({ key }) => issueAt(run, key));
  if (!only || second || !needsLastReview(run) || !isReviewedAsWhole(run, only)) return false;
  const { review } = lastAttempt(only);
  return review === null || review.whole !== undefined;
}

/** The review of the whole starts as soon as there is a whole to read, beside the last train's gates. */
export function startLastReview(run: Run): RunEvent[] {
  const { integration, train, generation } = run;
  if (!integration || run.lastReview?.generation === generation || !needsLastReview(run)) return [];
  // A train whose member has gone back to its coder is about to be given up.
  const isDoomed = train?.members.some(({ key }) => !["judging", "accepted"].includes(issueAt(run, key).status));
  if (train && (isDoomed || isReviewedWithMember(run, train))) return [];
  const landed = integration.train !== null && issuesInOrder(run).every(isFinished) ? integration.head : undefined;
  const commit = train?.finalFor === generation ? train.composed?.commit : landed;
  if (!commit) return [];
  const base = train?.members.map(({ key }) => issueAt(run, key).upstream).findLast(Boolean) ?? integration.base;
  return [event("last-review.started", { generation, base, commit })];
}
