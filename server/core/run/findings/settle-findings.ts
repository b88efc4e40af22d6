import { isRework } from "../amendments/lookup";
import { event, type RunEvent } from "../events";
import type { Issue } from "../issues/state";
import {
  attemptOf,
  findingAt,
  findingsOf,
  hasMergedWork,
  isFinished,
  issueAt,
  issuesInOrder,
  lastAttempt,
} from "../lookup";
import { type FileState, isReviewOf, type ReviewRecord } from "../reviews/state";
import type { Run } from "../state";
import type { Train } from "../train/state";
import { hasCodeChanged } from "./anchors";
import { type Defect, isBlocking, type ReportedDefect } from "./defect";
import { findingsAtLastReview } from "./follow-code";
import type { Finding, FindingChange } from "./state";

/** The checks that compare tests with those of the target branch. They are made afresh for each rework. */
const ON_OLD_TESTS = ["changed-behaviour", "hollowed-test", "rigged-code"];

/** Whether the evidence would tell a reader that the defect is there. */
export function isStanding({ status }: Finding): boolean {
  return status === "open" || status === "waived" || status === "disputed";
}

function isOnMergedCode(run: Run, { raisedOn, commit }: Finding): boolean {
  return raisedOn === null || attemptOf(run, { key: raisedOn, commit })?.merged === true;
}

/** The earlier findings that an attempt's reviewer is shown. A rework may mend any that stands on the run's branch. */
export function findingsForAttempt(run: Run, issue: Issue): Finding[] {
  const own = findingsOf(run, issue);
  if (!isRework(run, issue, lastAttempt(issue))) return own;
  const standing = (finding: Finding): boolean =>
    !finding.rule &&
    isStanding(finding) &&
    (isOnMergedCode(run, finding) || isFinished(issueAt(run, finding.raisedOn ?? "")));
  return Object.values(run.findings).filter((finding) => own.includes(finding) || standing(finding));
}

function settle({ id, issue }: Finding, status: "fixed" | "superseded"): FindingChange {
  return { id, status, issue };
}

/**
 * What a review makes of the earlier findings that it was shown. One is fixed if the reviewer says so. A lesser one
 * gives way to the finding that repeats it, and lapses if its code has changed and the reviewer no longer sees it.
 */
export function settledByReview(review: {
  earlier: readonly Finding[];
  mended: readonly string[];
  reported: readonly ReportedDefect[];
  /** The findings that those defects became. */
  raised: readonly Pick<Finding, "ruling">[];
  texts: ReadonlyMap<string, string>;
}): FindingChange[] {
  const { earlier, mended, reported, raised, texts } = review;
  return earlier.flatMap((finding) => {
    const { id, rule, severity, ruling, file } = finding;
    if (!isStanding(finding) || rule || severity === "S1") return [];
    const first = ruling?.repeats ?? id;
    if (raised.some((each) => each.ruling?.repeats === first)) return [];
    const isRepeated = reported.some(({ repeats }) => repeats === id);
    if (!isRepeated && mended.includes(id)) return settle(finding, "fixed");
    if (isBlocking(severity)) return [];
    if (isRepeated) return settle(finding, "superseded");
    const text = texts.get(file ?? "");
    if (!hasCodeChanged(finding, text)) return [];
    // Any edit changes the code of a finding that names no line, so the defect may well be there still.
    const isUnsure = finding.line === undefined && text !== undefined;
    return { ...settle(finding, "superseded"), ...(isUnsure && { hasLapsed: true as const }) };
  });
}

/** A rework's defects against the target branch, parted into those that are new and the findings that are gone. */
export function compareWithEarlierChecks(
  run: Run,
  issue: Issue,
  { defects, targetTests }: { defects: readonly Defect[]; targetTests: readonly string[] },
): { fresh: Defect[]; settled: FindingChange[] } {
  const isOnMerged = (finding: Finding): boolean => isOnMergedCode(run, finding);
  const earlier = Object.values(run.findings).filter(
    (finding) =>
      ON_OLD_TESTS.includes(finding.rule ?? "") &&
      finding.status !== "fixed" &&
      finding.status !== "superseded" &&
      (isOnMerged(finding) || finding.raisedOn !== issue.contract.key),
  );
  const isSame = (a: Defect, b: Defect): boolean => a.rule === b.rule && a.summary === b.summary;
  // The other checks are made only where the old tests raise nothing.
  const hasRun = (rule?: string): boolean =>
    rule === "changed-behaviour" || !defects.some((each) => each.rule === "changed-behaviour");
  // A finding on a test that the run added cannot come up against the target branch, so its absence shows nothing.
  const wasChecked = ({ rule, summary }: Finding): boolean =>
    hasRun(rule) && (rule === "rigged-code" || targetTests.some((name) => summary.includes(`"${name}"`)));
  const { submission } = lastAttempt(issue);
  const isOnHead = submission?.onto === run.integration?.head && submission?.builtOn.length === 0;
  const gone = earlier.filter(
    (finding) =>
      isOnHead && isOnMerged(finding) && wasChecked(finding) && !defects.some((each) => isSame(each, finding)),
  );
  return {
    fresh: defects.filter((defect) => !earlier.some((finding) => isSame(finding, defect))),
    settled: gone.map((finding) => settle(finding, "fixed")),
  };
}

/** A finding may have been ruled on, or sent back, since it was judged. */
function stillDue(run: Run, changes: readonly FindingChange[] = []): FindingChange[] {
  return changes.flatMap((change) => {
    const finding = run.findings[change.id];
    return finding && isStanding(finding) ? { ...change, issue: finding.issue } : [];
  });
}

/** What a review of the whole settles holds at once if its commit has landed, and otherwise when it does. */
export function lastReviewFinished(run: Run, review: ReviewRecord): RunEvent {
  const settled = isReviewOf(review, run.integration?.branch) ? stillDue(run, review.settled) : [];
  return event("last-review.finished", { review, findings: [...findingsAtLastReview(run), ...settled] });
}

/** The findings that no longer stand once this train has landed. */
export function findingsAtLanding(run: Run, { members, result }: Train): FindingChange[] {
  const attempts = members.map(({ key }) => lastAttempt(issueAt(run, key)));
  const lastReview = run.lastReview?.review;
  // With one issue, a test that is red on the target branch is that issue's.
  const isAlone = (key: string | null): boolean =>
    issuesInOrder(run).every((issue) => issue.contract.key === key || (!hasMergedWork(issue) && !issue.candidate));
  const isProven = ["proven", "weak"].includes(result?.branch?.proof?.red.status ?? "");
  const nowTested = Object.values(run.findings).filter(
    ({ rule, raisedOn }) => rule === "no-red-test" && isProven && isAlone(raisedOn),
  );
  // A reviewer may have read the file with another issue's change in it, which was then dropped or replaced.
  const onLandedFiles = ({ settled = [], files = [] }: ReviewRecord): FindingChange[] =>
    settled.filter(({ id }) => {
      const isNamed = ({ path }: FileState): boolean => path === findingAt(run, id).file;
      return files.find(isNamed)?.blob === result?.branch?.files.find(isNamed)?.blob;
    });
  return stillDue(run, [
    ...attempts.flatMap(({ review, checks }) => [...(review ? onLandedFiles(review) : []), ...(checks?.settled ?? [])]),
    ...((lastReview && !lastReview.hasLanded && isReviewOf(lastReview, result?.branch) && lastReview.settled) || []),
    ...nowTested.map((finding) => settle(finding, "fixed")),
  ]);
}
