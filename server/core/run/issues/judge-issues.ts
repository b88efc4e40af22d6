import { event, type RunEvent } from "../events";
import { blockingFindings } from "../findings/decide-findings";
import { findingsAtAcceptance, findingsAtDrop } from "../findings/follow-code";
import type { Finding } from "../findings/state";
import { findingsOf, issueAt, issuesInOrder, lastAttempt, mergedAttempts } from "../lookup";
import type { Run } from "../state";
import { newFailure } from "./bail-out";
import { isCandidate, stoppedIssues } from "./dependencies";
import { describeFinding, describeRedGates } from "./describe-failures";
import type { IssueDrop } from "./evolve";
import type { Checks, Failure, Issue } from "./state";

/**
 * Whose fault the issue's red gates are. `unknown` while a commit that it was built on may yet prove to be the cause,
 * and `stale` once one has been replaced, so that the change must be carried over and gated again.
 */
export function blameFor(run: Run, issue: Issue, stopped: Set<string>): "nobody" | "coder" | "unknown" | "stale" {
  const { checks, submission } = lastAttempt(issue);
  if (!checks || !submission || checks.red.length === 0) return "nobody";
  const builtOn = submission.builtOn.map(({ key, commit }) => ({ commit, of: issueAt(run, key) }));
  if (builtOn.some(({ commit, of }) => stopped.has(of.contract.key) || of.candidate?.commit !== commit)) return "stale";
  const unmerged = builtOn.filter(({ of }) => !of.candidate?.merged);
  if (checks.inherited) return unmerged.length > 0 ? "unknown" : "stale";
  const isGreen = ({ candidate, attempts }: Issue): boolean => {
    const attempt = attempts[(candidate?.attempt ?? 0) - 1];
    return attempt?.checks?.red.length === 0 && attempt.failure?.cause !== "train";
  };
  return unmerged.every(({ of }) => isGreen(of)) ? "coder" : "unknown";
}

function fail(issue: Issue, cause: Failure["cause"], texts: string[], red: Checks["red"] = []): RunEvent[] {
  const text = [...describeRedGates(red), ...texts].join("\n\n");
  const failure = newFailure({ cause, text, gates: red.map(({ gate }) => gate) });
  return [event("attempt.failed", { issue: issue.contract.key, failure })];
}

function judgeSubmission(run: Run, issue: Issue, blocking: Finding[], stopped: Set<string>): RunEvent[] {
  const { key } = issue.contract;
  const { checks, review } = lastAttempt(issue);
  const texts = blocking.map(describeFinding);
  if (!isCandidate(issue)) {
    const breached = blocking.some(({ source }) => source === "contract");
    return breached ? fail(issue, "contract", texts) : [event("attempt.contract-passed", { issue: key })];
  }
  const undecided = findingsOf(run, issue).some(
    ({ raisedOn, status }) => raisedOn === key && (status === "unverified" || status === "disputed"),
  );
  if (undecided) return [];
  const blame = blameFor(run, issue, stopped);
  if (blame === "coder") return fail(issue, "gate", texts, checks?.red);
  if (blocking.length > 0) return fail(issue, "review", texts);
  if (blame !== "nobody" || !checks || !review) return [];
  return [event("issue.accepted", { issue: key, findings: findingsAtAcceptance(run, issue) })];
}

function judgeIssue(run: Run, issue: Issue, stopped: Set<string>): RunEvent[] {
  const { key } = issue.contract;
  const blocking = blockingFindings(run, issue);
  const s1 = blocking.find(({ severity }) => severity === "S1");
  if (s1 && issue.block?.limit !== "s1")
    return [event("issue.blocked", { issue: key, block: { limit: "s1", reason: s1.summary } })];
  if (!s1 && issue.block?.limit === "s1") return [event("issue.unblocked", { issue: key })];
  if (stopped.has(key) || issue.status === "waiting" || issue.status === "coding") return [];
  if (issue.pending.length > 0) return fail(issue, "person", issue.pending);
  if (issue.status === "judging") return judgeSubmission(run, issue, blocking, stopped);
  // A finding can be routed to an issue after it was accepted or merged.
  return blocking.length > 0 ? fail(issue, "review", blocking.map(describeFinding)) : [];
}

/** Accepts, sends back or stops each issue whose results are in. */
export function judgeIssues(run: Run): RunEvent[] {
  const stopped = stoppedIssues(run);
  return issuesInOrder(run).flatMap((issue) => judgeIssue(run, issue, stopped));
}

/** An issue's change no longer applies. Unless it has been replaced meanwhile, it is withdrawn and goes back. */
export function conflicted(run: Run, conflict: { key: string; commit: string; files: string[] }): RunEvent[] {
  const issue = issueAt(run, conflict.key);
  if (issue.candidate?.commit !== conflict.commit || issue.candidate.merged) return [];
  const text = `Your change conflicts with work that it must now be built on, in: ${conflict.files.join(", ")}.`;
  const judged = issue.status === "judging" || issue.status === "accepted";
  return [
    ...(judged && isCandidate(issue) ? fail(issue, "conflict", [text]) : []),
    event("issue.conflicted", { issue: conflict.key, files: conflict.files }),
  ];
}

/** Dropping an issue gives up only its unmerged work. What it merged earlier stays. */
export function decideDrop(run: Run, issue: Issue): IssueDrop {
  const revertsTo = mergedAttempts(issue).at(-1)?.number ?? null;
  return { issue: issue.contract.key, revertsTo, findings: findingsAtDrop(run, issue) };
}
