import { wordsOf } from "@/server/core/attachments/attachment";
import { claimMatcher, isGlob, protectedMatcher } from "@/server/core/claims/claims";
import { event, type RunEvent } from "../events";
import type { Issue } from "../issues/state";
import { claimsOf, hasMergedWork, isFinished, issuesInOrder, mergedFiles, must } from "../lookup";
import { claimProblem } from "../plan/check-plan";
import type { Run } from "../state";
import { openRequests } from "./lookup";

const MAX_HEADLINE = 72;

/** A title from a person's first sentence. It is cut between words, since a secret that is cut in two is no longer hidden. */
export function headlineOf(text: string): string {
  const line = text.split("\n").find((each) => /[\p{L}\p{N}]/u.test(each)) ?? "";
  const [sentence = ""] = line.replace(/^[\s#>*-]+/, "").split(/\.\s+(?=\p{Lu})/u);
  const words = sentence.trim().split(/\s+/);
  const count = words.findIndex((_, index) => words.slice(0, index + 1).join(" ").length > MAX_HEADLINE);
  if (count === 0 || line === "") return "Make a requested change";
  return count === -1 ? words.join(" ") : `${words.slice(0, count).join(" ")} …`;
}

/** Whether the issue's coder may change files beyond its claims. Only a person's request allows that. */
export function isUnconfined(run: Run, issue: Issue): boolean {
  return openRequests(run, issue.contract.key).length > 0;
}

/** Which files, beyond its claims, the issue's coder may change without asking. */
export function freePathMatcher(run: Run, issue: Issue): (path: string) => boolean {
  if (!isUnconfined(run, issue)) return () => false;
  const isProtected = protectedMatcher(must(run.signed, "signed plan").settings.protected);
  // An issue that is reopened, or that waits for this one, must not take files from under a coder at work.
  const others = issuesInOrder(run).filter(
    (other) =>
      other !== issue &&
      !isFinished(other) &&
      !hasMergedWork(other) &&
      !(other.isUnplanned && other.after.includes(issue.contract.key)),
  );
  const isTaken = claimMatcher(others.flatMap(claimsOf));
  return (path) => !isProtected(path) && !isTaken(path);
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

/** What an issue claims that mends something on the run's branch, and has no request to free it. */
export function filesOnBranch(run: Run): string[] {
  return issuesInOrder(run).flatMap(mergedFiles);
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
    .filter((issue) => isUnconfined(run, issue) || (!isFinished(issue) && claims.some(claimMatcher(claimsOf(issue)))))
    .map(({ contract }) => contract.key);
  const { title, objective, criteria } = work;
  const defaults = { kind: "chore" as const, dependsOn: [], priority: 0, retires: [] };
  const contract = { key, title: headlineOf(wordsOf(title)), objective, criteria, claims, ...defaults };
  return { key, added: event("issue.opened", { contract, after }) };
}
