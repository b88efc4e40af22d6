import type { Issue } from "../issues/state";
import { findingsOf, findingsToMend, hasMergedWork, must } from "../lookup";
import type { Run } from "../state";
import { isUnsettled } from "./decide-findings";
import { isBlocking } from "./defect";
import type { Finding, FindingChange } from "./state";

function isOnMergedWork({ commit }: Finding, { attempts }: Issue): boolean {
  return attempts.some(({ merged, submission }) => merged && submission?.commit === commit);
}

function isOnUnmergedWork(finding: Finding, issue: Issue): boolean {
  return finding.raisedOn === issue.contract.key && !isOnMergedWork(finding, issue);
}

function change({ id, issue }: Finding, status: Finding["status"]): FindingChange {
  return { id, status, issue };
}

/** Findings that block go to the coder. Lesser ones on code that is about to be replaced are left to the next review. */
export function findingsAtStart(run: Run, issue: Issue): FindingChange[] {
  return findingsToMend(run, issue, "open").flatMap((finding) => {
    if (isBlocking(finding.severity)) return change(finding, "sent-back");
    return isOnUnmergedWork(finding, issue) ? change(finding, "superseded") : [];
  });
}

/**
 * What was sent back is fixed. The checks only compare an attempt with its base, so a finding of theirs on work that
 * has merged is opened again, for a person to judge.
 */
export function findingsAtAcceptance(run: Run, issue: Issue): FindingChange[] {
  return findingsToMend(run, issue, "sent-back").map((finding) =>
    change(finding, finding.source === "checks" && isOnMergedWork(finding, issue) ? "open" : "fixed"),
  );
}

/** The findings on merged code whose fix the issue has had accepted, but has not merged. */
export function fixedOnlyInUnmerged(run: Pick<Run, "findings">, issue: Issue): Finding[] {
  const unmerged = issue.attempts.slice(issue.attempts.findLastIndex(({ merged }) => merged) + 1);
  const ids = unmerged.flatMap(({ fixed = [] }) => fixed);
  return findingsOf(run, issue).filter(
    (finding) => finding.status === "fixed" && ids.includes(finding.id) && !isOnUnmergedWork(finding, issue),
  );
}

/** Findings on the dropped work go with it. The others that the issue was to mend go to a person. */
export function findingsAtDrop(run: Run, issue: Issue): FindingChange[] {
  const unfixed = fixedOnlyInUnmerged(run, issue);
  return findingsOf(run, issue).flatMap((finding) => {
    const isOnDropped = isOnUnmergedWork(finding, issue);
    if (finding.status === "waived" && isOnDropped) return change(finding, "superseded");
    if (finding.issue !== issue.contract.key || !(isUnsettled(finding) || unfixed.includes(finding))) return [];
    if (isOnDropped || (finding.raisedOn === null && !hasMergedWork(issue) && !issue.isUnplanned))
      return change(finding, "superseded");
    return finding.status === "unverified" ? [] : { id: finding.id, status: "open", issue: null };
  });
}

/** A review of the whole supersedes what earlier ones found and no issue owns, except for an S1. */
export function findingsAtLastReview(run: Run): FindingChange[] {
  const review = must(run.lastReview, "last review");
  return Object.values(run.findings)
    .filter(({ source, commit, severity }) => source === "last-review" && commit !== review.commit && severity !== "S1")
    .filter(({ status, issue }) => (status === "open" || status === "disputed") && issue === null)
    .map((finding) => change(finding, "superseded"));
}
