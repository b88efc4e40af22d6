import { isRework } from "../amendments/lookup";
import type { Amendment } from "../amendments/state";
import type { Review } from "../findings/defect";
import type { Issue } from "../issues/state";
import { hasMergedWork, issuesInOrder, lastAttempt, mergedFiles, submittedFiles } from "../lookup";
import type { Run } from "../state";
import type { Criterion, CriterionVerdict, Look } from "./state";

/** So that a long chain of issues on one file does not make one review of them all. */
const MAX_JUDGED_AGAIN = 60;

/** The contract's criteria, and then each request that the issue carries. */
export function criteriaOf({ amendments }: Pick<Run, "amendments">, { contract }: Issue): Criterion[] {
  const { key: issue, criteria } = contract;
  const requests = amendments.filter((each) => each.kind === "request" && each.issue === issue && !each.dropped);
  return [
    ...criteria.map((text) => ({ issue, text, request: null })),
    ...requests.map(({ id, text }) => ({ issue, text, request: id })),
  ];
}

export function isSameCriterion(a: Criterion, b: Criterion): boolean {
  return a.issue === b.issue && a.request === b.request && (a.request !== null || a.text === b.text);
}

/** What an attempt's reviewer judges. One that reworks the run's files judges again what was said of them. */
export function criteriaForAttempt(run: Run, issue: Issue): Criterion[] {
  const attempt = lastAttempt(issue);
  const files = new Set(isRework(run, issue, attempt) ? submittedFiles([attempt]) : []);
  const touched = issuesInOrder(run).filter(
    (other) => other !== issue && mergedFiles(other).some((file) => files.has(file)),
  );
  const again = touched.flatMap((other) => criteriaOf(run, other).filter((each) => isCarriedOut(run, each)));
  return [...criteriaOf(run, issue), ...again.slice(0, MAX_JUDGED_AGAIN)];
}

export function isCarriedOut({ amendments }: Pick<Run, "amendments">, { request }: Criterion): boolean {
  return request === null || amendments.some(({ id, carriedOut }) => id === request && carriedOut);
}

/** The files that an issue has merged, or is about to. */
export function filesOf(issue: Issue): string[] {
  return [...new Set([...mergedFiles(issue), ...(issue.candidate?.files ?? [])])];
}

/** What the review of the whole judges again: the criteria of issues whose files other issues changed as well. */
export function criteriaForWhole(run: Run): Criterion[] {
  const issues = issuesInOrder(run).filter((issue) => hasMergedWork(issue) || issue.candidate);
  const authors = new Map<string, number>();
  for (const file of issues.flatMap(filesOf)) authors.set(file, (authors.get(file) ?? 0) + 1);
  return issues
    .filter((issue) => run.rewrites || filesOf(issue).some((file) => authors.get(file) !== 1))
    .flatMap((issue) => criteriaOf(run, issue))
    .slice(0, MAX_JUDGED_AGAIN);
}

/** A reviewer names criteria by their numbers in the list that it was given. */
export function verdictsOn(
  criteria: readonly Criterion[],
  given: Review["criteria"],
  looks: readonly (Look | undefined)[] = [],
): CriterionVerdict[] {
  return criteria.flatMap((criterion, index) => {
    const verdict = given.find((each) => each.criterion === index + 1);
    if (!verdict) return [];
    const { met, evidence, test, supersededBy } = verdict;
    const exception = met && verdict.exception ? { exception: verdict.exception } : {};
    const look = looks[index] && { look: looks[index] };
    return {
      ...criterion,
      met,
      ...exception,
      evidence,
      test: test || null,
      supersededBy: supersededBy || null,
      ...look,
    };
  });
}

/** Only a person's later word can supersede a criterion. */
export function supersedingProblems(
  { amendments }: { amendments: readonly (Amendment & { precedes?: string[] })[] },
  criteria: readonly Criterion[],
  given: Review["criteria"],
): string[] {
  return given.flatMap(({ criterion, supersededBy }) => {
    const { issue = "", request } = criteria[criterion - 1] ?? {};
    const later = amendments
      .slice(amendments.findIndex(({ id }) => id === request) + 1)
      .flatMap(({ id, dropped, precedes }) => (dropped || (!request && precedes?.includes(issue)) ? [] : id));
    if (!supersededBy || later.includes(supersededBy)) return [];
    const choice = later.length > 0 ? `one of ${later.join(", ")}` : "left out, as no later amendment stands";
    return `supersededBy of criterion ${criterion} must be ${choice}`;
  });
}
