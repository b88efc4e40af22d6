import type { Issue } from "@/server/core/run/issues/state";
import { hasMergedWork, issuesInOrder, mergedAttempts, mergedFiles, submittedFiles } from "@/server/core/run/lookup";
import { criteriaOf, isCarriedOut, isSameCriterion } from "@/server/core/run/reviews/criteria";
import type { Criterion, CriterionVerdict, ReviewRecord } from "@/server/core/run/reviews/state";
import type { Run } from "@/server/core/run/state";
import type { CriterionEvidence, IssueEvidence, LookEvidence } from "./evidence";
import { citeTest, type HeadFacts } from "./head-facts";

export interface KeptReview extends ReviewRecord {
  commit: string;
  at: number;
}

/** The reviews of code that has landed, the latest last. */
export function reviewsOf(run: Run): KeptReview[] {
  const ofAttempts = issuesInOrder(run).flatMap((issue) =>
    mergedAttempts(issue).flatMap(({ review, submission }) =>
      review && submission ? { ...review, commit: submission.commit } : [],
    ),
  );
  const last = run.lastReview?.review;
  return [...ofAttempts, ...(last?.hasLanded ? [last] : [])].sort((a, b) => a.at - b.at);
}

/** 0.1.0 did not record what a reviewer read, so there any file counts that a later attempt has changed. */
function changedSinceReview(run: Run, head: HeadFacts, review: KeptReview, files: string[]): string[] {
  if (review.files) return head.changedSince(review.files, files);
  const later = issuesInOrder(run).flatMap((issue) =>
    mergedAttempts(issue).filter(({ startedAt }) => startedAt > review.at),
  );
  const changed = new Set(submittedFiles(later));
  return files.filter((file) => changed.has(file));
}

/** The one that tells a reader most comes first. */
const LOOKS = ["seen", "cannot-see", "not-looked", "unmarked"] as const;

const NO_VERDICT = {
  met: null,
  exception: null,
  evidence: "",
  test: null,
  proof: "no-test",
  supersededBy: null,
  look: null,
} as const;

/** Any reviewer of the issue's files as they are now may have looked, and the latest that did counts. */
function lookEvidence(
  run: Run,
  head: HeadFacts,
  current: (CriterionVerdict & { review: KeptReview })[],
): LookEvidence | null {
  const looks = current.flatMap(({ look, review }) => (look ? { ...look, commit: review.commit } : []));
  const look = LOOKS.flatMap((how) => looks.findLast((each) => each.how === how) ?? [])[0];
  if (!look) return null;
  const screenshots = look.screenshots.map(({ name, blob }) => ({
    name,
    path: `/api/runs/${run.id}/screenshots/${blob}`,
  }));
  return { how: look.how, screenshots, takenOn: screenshots.length === 0 || head.isSameAs(look) ? null : look.commit };
}

function criterionEvidence(
  run: Run,
  head: HeadFacts,
  reviews: KeptReview[],
  criterion: Criterion,
  files: string[],
): CriterionEvidence {
  const { text, request } = criterion;
  const plain = { text, request, ...NO_VERDICT, changedSince: [] };
  const given = (isCarriedOut(run, criterion) ? reviews : []).flatMap((review) => {
    const verdict = review.verdicts.find((each) => isSameCriterion(each, criterion));
    return verdict ? { ...verdict, review, changedSince: changedSinceReview(run, head, review, files) } : [];
  });
  const verdict = given.findLast(({ changedSince }) => changedSince.length === 0) ?? given.at(-1);
  if (!verdict) return plain;
  const { met, exception, evidence, test, supersededBy, changedSince } = verdict;
  if (supersededBy && run.amendments.some(({ id, dropped }) => id === supersededBy && dropped))
    return { ...plain, met: met ? null : false, changedSince: met ? [] : changedSince };
  if (supersededBy && (!met || changedSince.length > 0)) return { ...plain, supersededBy };
  // A reviewer's words may name anything that it read, so they are quoted only while all of that is unchanged.
  const read = verdict.review.files?.map(({ path }) => path) ?? [];
  const isQuotable = changedSince.length === 0 && head.changedSince(verdict.review.files, read).length === 0;
  return {
    ...plain,
    ...citeTest(head, test),
    met,
    exception: exception ? (isQuotable ? exception : "") : null,
    supersededBy,
    changedSince,
    look: lookEvidence(
      run,
      head,
      given.filter((each) => each.changedSince.length === 0),
    ),
    evidence: isQuotable ? evidence : "",
  };
}

export function issueEvidence(run: Run, head: HeadFacts, reviews: KeptReview[], issue: Issue): IssueEvidence {
  const { key, title, kind, retires } = issue.contract;
  const shipped = hasMergedWork(issue);
  const files = [...new Set(mergedFiles(issue))];
  const own = shipped ? reviews.filter(({ verdicts }) => verdicts.some((each) => each.issue === key)) : [];
  return {
    key,
    title,
    kind,
    retires,
    shipped,
    status: issue.status,
    attempts: issue.attempts.length,
    dropped: issue.dropped,
    criteria: criteriaOf(run, issue).map((criterion) => criterionEvidence(run, head, own, criterion, files)),
  };
}
