import { claimMatcher, isGlob, protectedMatcher } from "@/server/core/claims/claims";
import { event, type RunEvent } from "../events";
import type { Issue } from "../issues/state";
import { claimsOf, hasMergedWork, isFinished, issuesInOrder, mergedFiles, must, submittedFiles } from "../lookup";
import { titleOf } from "../plan/brief";
import { claimProblem } from "../plan/check-plan";
import { contractSchema } from "../plan/contract";
import type { Run } from "../state";
import { openRequests } from "./lookup";

/** Whether the issue's coder may change files beyond its claims. */
export function isUnconfined(run: Run, issue: Issue): boolean {
  return issue.isUnplanned === true || openRequests(run, issue.contract.key).length > 0;
}

/** Which files, beyond its claims, the issue's coder may change without asking. */
export function freePathMatcher(run: Run, issue: Issue): (path: string) => boolean {
  if (!isUnconfined(run, issue)) return () => false;
  const isProtected = protectedMatcher(must(run.signed, "signed plan").settings.protected);
  // Requests are carried out one after another, so a later one may change the files of an earlier one.
  const isInTurn = (other: Issue): boolean =>
    other.isUnplanned === true &&
    (issue.after.includes(other.contract.key) || other.after.includes(issue.contract.key));
  const others = issuesInOrder(run).filter((other) => other !== issue && !isFinished(other) && !isInTurn(other));
  const isTaken = claimMatcher(others.flatMap(claimsOf));
  // A file that it was free to change stays so, though another issue has been reopened since.
  const judged = issue.attempts.filter(({ merged, review, checks }) => !merged && (review || checks));
  const changed = new Set([...submittedFiles(judged), ...(issue.candidate?.files ?? [])]);
  return (path) => !isProtected(path) && (!isTaken(path) || changed.has(path));
}

/** The one issue that words about these files belong to, if there is one. Null stands for words about no file. */
export function ownerOfFiles(run: Run, files: readonly (string | null | undefined)[]): string | undefined {
  const live = issuesInOrder(run).filter(({ status }) => status !== "dropped");
  const planned = live.filter((issue) => !issue.isUnplanned && !issue.upstream && !issue.settledUpstream);
  const merged = live.filter(hasMergedWork);
  const ownerOf = (file: string | null | undefined): Issue | undefined =>
    (file
      ? (merged.findLast((each) => mergedFiles(each).includes(file)) ??
        merged.findLast((each) => claimMatcher(claimsOf(each))(file)))
      : undefined) ?? (planned.length === 1 ? planned[0] : undefined);
  const [owner, ...others] = new Set(files.map(ownerOf));
  return others.length === 0 ? owner?.contract.key : undefined;
}

function unusedKey({ issues, plans }: Run): string {
  const taken = new Set([...Object.keys(issues), ...plans.flatMap(({ draft }) => draft.issues.map(({ key }) => key))]);
  let number = 1;
  while (taken.has(`change-${number}`)) number += 1;
  return `change-${number}`;
}

/** An issue for work that belongs to no one planned issue. It needs no signature, so it may claim no protected file. */
export function unplannedIssue(
  run: Run,
  work: { title: string; objective: string; criteria: string[]; files: readonly (string | null | undefined)[] },
): { key: string; added: RunEvent } {
  const key = unusedKey(run);
  const isProtected = protectedMatcher(must(run.signed, "signed plan").settings.protected);
  const claims = [...new Set(work.files)].flatMap((file) =>
    file && !isProtected(file) && !isGlob(file) && !claimProblem(file) ? [file] : [],
  );
  const after = issuesInOrder(run)
    .filter((issue) => !isFinished(issue) && (isUnconfined(run, issue) || claims.some(claimMatcher(claimsOf(issue)))))
    .map(({ contract }) => contract.key);
  const plain = { key, title: titleOf(work.title), objective: work.objective, criteria: ["-"], claims: ["-"] };
  const contract = { ...contractSchema.parse({ ...plain, kind: "chore" }), criteria: work.criteria, claims };
  return { key, added: event("issue.opened", { contract, after }) };
}
