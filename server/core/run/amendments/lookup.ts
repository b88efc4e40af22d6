import type { Attempt, Issue, IssueCommit } from "../issues/state";
import { attemptOf, issueAt } from "../lookup";
import type { Run } from "../state";
import type { Amendment, AmendmentsState } from "./state";

type Amended = Pick<AmendmentsState, "amendments">;

/** What an issue's coder, or with null the planner, has still to carry out. */
export function openAmendments({ amendments }: Amended, issue: string | null): Amendment[] {
  return amendments.filter((each) => each.issue === issue && !each.carriedOut && !each.dropped);
}

export function openRequests(run: Amended, issue: string): Amendment[] {
  return openAmendments(run, issue).filter(({ kind }) => kind === "request");
}

/** What reaches a coder in the middle of its work, in the order in which it was said. */
export function messagesTo({ amendments }: Amended, issue: string | null): Amendment[] {
  return amendments.filter((each) => each.issue === issue && (each.kind === "message" || each.kind === "answer"));
}

export function messagesToPlanner({ amendments }: Amended): Amendment[] {
  return amendments.filter(({ kind }) => kind === "plan");
}

/** How many times a person has answered the readiness check or triage. */
export function briefRound({ amendments, questions }: AmendmentsState): number {
  return amendments.filter(({ kind }) => kind === "answer").length - questions.filter(({ answer }) => answer).length;
}

/**
 * Whether the attempt goes over work of the run's own: what its issue merged earlier, or what a person spoke of. An
 * answer does not count, since a coder could ask just to get one.
 */
export function isRework({ amendments }: Amended, issue: Issue, { number }: Pick<Attempt, "number">): boolean {
  return (
    issue.isUnplanned === true ||
    issue.attempts.slice(0, number - 1).some(({ merged }) => merged) ||
    amendments.some((each) => each.issue === issue.contract.key && each.kind !== "answer" && !each.dropped)
  );
}

/** How many amendments bear on an issue's held-out tests: those to its coder, and every request for changes. */
export function countForTester({ amendments }: Amended, issue: string): number {
  return amendments.filter((each) => each.issue === issue || each.kind === "request").length;
}

export function holdsRework(run: Amended & Pick<Run, "issues">, commits: readonly IssueCommit[]): boolean {
  return commits.some((each) => {
    const attempt = attemptOf(run, each);
    return attempt !== undefined && isRework(run, issueAt(run, each.key), attempt);
  });
}

/** Whether a contract was written with this amendment to the plan in hand, and so is the later word. */
function precedesContract({ amendments }: Amended, amendment: Amendment, { heard = 0 }: Issue): boolean {
  return amendment.issue === null && amendments.findIndex(({ id }) => id === amendment.id) < heard;
}

/**
 * The amendments for those who build or judge these issues, each with the contracts that were written after it. What
 * was said to the planner reaches them only once the plan that follows from it is signed.
 */
export function amendmentsFor(run: Amended, issues: readonly Issue[]): (Amendment & { precedes: string[] })[] {
  return run.amendments
    .filter(({ issue, carriedOut }) => issue !== null || carriedOut)
    .map((amendment) => ({
      ...amendment,
      precedes: issues.filter((issue) => precedesContract(run, amendment, issue)).map(({ contract }) => contract.key),
    }));
}
