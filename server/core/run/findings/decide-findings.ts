import { claimMatcher } from "@/server/core/claims/claims";
import { freePathMatcher } from "../amendments/place-work";
import { event, type RunEvent } from "../events";
import type { Issue } from "../issues/state";
import { attemptOf, claimsOf, findingsToMend, issueAt, issuesInOrder, lastAttempt, submittedFiles } from "../lookup";
import type { Run } from "../state";
import { type Defect, isBlocking } from "./defect";
import type { Finding, Vote } from "./state";

/** One in this many of a review's S3s goes to the verifier. */
const S3_SAMPLE = 3;

export interface AnchoredDefect extends Defect {
  anchor: string | null;
  /** An earlier finding that this one repeats, on code that has not changed. */
  repeats: string | null;
}

function waitsFor(run: Run, later: string, earlier: string): boolean {
  const before = new Set(issueAt(run, later).after);
  for (const key of before) for (const next of issueAt(run, key).after) before.add(next);
  return before.has(earlier);
}

/** An S2 goes to the issue that claims its file. With no such issue, it stays where it was raised, or goes to a person. */
function ownerOf(run: Run, { severity, file, raisedOn, commit }: Finding): string | null {
  if (severity !== "S2" || !file) return raisedOn;
  const changedFiles = raisedOn === null ? [] : attemptOf(run, { key: raisedOn, commit })?.submission?.files;
  const author = raisedOn === null ? null : issueAt(run, raisedOn);
  if (author && (changedFiles?.includes(file) || freePathMatcher(run, author)(file))) return raisedOn;
  const claimants = issuesInOrder(run).filter(
    (issue) => issue.status !== "dropped" && claimMatcher(claimsOf(issue))(file),
  );
  if (claimants.some(({ contract }) => contract.key === raisedOn)) return raisedOn;
  const changer = claimants.findLast((issue) => submittedFiles(issue.attempts).includes(file));
  const owner = changer ?? claimants[0];
  if (!owner || raisedOn === null) return owner?.contract.key ?? raisedOn;
  // The fix of an issue that is built apart from this one would be judged on a tree without the cause.
  const together =
    owner.status === "merged" ||
    waitsFor(run, owner.contract.key, raisedOn) ||
    waitsFor(run, raisedOn, owner.contract.key);
  return together ? owner.contract.key : null;
}

export function raiseFindings(
  run: Run,
  raised: Pick<Finding, "source" | "raisedOn" | "commit"> & {
    defects: readonly AnchoredDefect[];
    judges?: readonly { model: string; promoted: boolean }[];
  },
): RunEvent[] {
  const { defects, judges = [], ...origin } = raised;
  // The commit may have been carried over to a dependency's fix while it was being reviewed.
  if (origin.source === "review" && origin.raisedOn)
    origin.commit = lastAttempt(issueAt(run, origin.raisedOn)).submission?.commit ?? origin.commit;
  const byModel = origin.source === "review" || origin.source === "last-review";
  const uncast = { verdict: null, evidence: "" };
  let s3s = 0;
  return defects.map(({ repeats, ...defect }, index) => {
    const earlier = repeats === null ? undefined : run.findings[repeats];
    const ruled = earlier?.ruling
      ? { status: earlier.status, ruling: { ...earlier.ruling, repeats: earlier.id } }
      : null;
    const verified =
      byModel && !ruled && (isBlocking(defect.severity) || (defect.severity === "S3" && s3s++ % S3_SAMPLE === 0));
    const votes: Vote[] = verified ? [{ judge: null, counts: true, ...uncast }] : [];
    if (verified && isBlocking(defect.severity))
      votes.push(...judges.map((j) => ({ judge: j.model, counts: j.promoted, ...uncast })));
    const id = `F${Object.keys(run.findings).length + index + 1}`;
    const status = verified ? "unverified" : "open";
    return event("finding.raised", {
      finding: { ...defect, ...origin, id, issue: origin.raisedOn, status, votes, ruling: null, ...ruled },
    });
  });
}

/** Decides each finding on which every vote that counts is in. It takes a majority either way. */
export function decideFindings(run: Run): RunEvent[] {
  return Object.values(run.findings).flatMap((finding) => {
    if (finding.status !== "unverified") return [];
    const votes = finding.votes.filter(({ counts }) => counts);
    if (votes.some(({ verdict }) => verdict === null)) return [];
    const won = (verdict: Vote["verdict"]): boolean =>
      votes.filter((vote) => vote.verdict === verdict).length * 2 > votes.length;
    const { id, issue } = finding;
    if (won("confirmed")) return [event("finding.decided", { id, status: "open", issue: ownerOf(run, finding) })];
    // Judges who disagree leave an S3 open, since it goes to a person in any case.
    const status = won("refuted") ? "refuted" : isBlocking(finding.severity) ? "disputed" : "open";
    return [event("finding.decided", { id, status, issue })];
  });
}

export function isUnsettled({ status }: Finding): boolean {
  return status === "unverified" || status === "open" || status === "disputed" || status === "sent-back";
}

export function holdsUpMerge(finding: Finding): boolean {
  return finding.severity !== "S4" && isUnsettled(finding);
}

/** The open S1s and S2s that the issue must mend. */
export function blockingFindings(run: Run, issue: Issue): Finding[] {
  return findingsToMend(run, issue, "open").filter(({ severity }) => isBlocking(severity));
}

/** Nothing merges in a run with an S1 that no person has looked at. */
export function hasOpenS1(run: Pick<Run, "findings">): boolean {
  return Object.values(run.findings).some(
    (finding) => finding.severity === "S1" && isUnsettled(finding) && finding.status !== "sent-back",
  );
}
