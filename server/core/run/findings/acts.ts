import type { Actor } from "@/server/core/team/actor";
import { filesOnBranch, ownerOfFiles, unplannedIssue } from "../amendments/place-work";
import { event, type RunEvent } from "../events";
import { returnToCoder } from "../issues/acts";
import { describeFinding } from "../issues/describe-failures";
import { findingAt, headOf, isFinished, issueAt, issuesInOrder, submittedFiles } from "../lookup";
import { refuse, refuseWhileMerging } from "../refuse";
import type { Run } from "../state";
import { isBlocking } from "./defect";
import type { Finding } from "./state";

function openFinding(run: Run, id: string): Finding {
  const finding = findingAt(run, id);
  if (finding.status === "open" || finding.status === "disputed") return finding;
  return refuse(`${id} is ${finding.status}${finding.ruling ? `, by ${finding.ruling.by.name}` : ""}.`);
}

/** The commit that a person looks at when they rule: the integration head once the code has merged. */
function ruledOn(run: Run, { raisedOn, commit }: Finding): string {
  return raisedOn === null || issueAt(run, raisedOn).status === "merged" ? headOf(run) : commit;
}

export function waiveFindings(run: Run, { ids, reason, by }: { ids: string[]; reason: string; by: Actor }): RunEvent[] {
  return [...new Set(ids)].map((id) => {
    const { severity } = findingAt(run, id);
    const instead = "Send it back, or have an admin dismiss a false alarm.";
    if (isBlocking(severity))
      refuse(`${id} is an ${severity}, and only an S3 or S4 can be waived. ${instead}`, "invalid");
    return event("finding.ruled", { id, status: "waived", reason, commit: ruledOn(run, openFinding(run, id)), by });
  });
}

export function revokeWaiver(run: Run, { id, by }: { id: string; by: Actor }): RunEvent[] {
  if (findingAt(run, id).status !== "waived") refuse(`${id} is not waived.`);
  if (run.status === "merging") refuse("The approved branch is being merged.");
  return [event("finding.revoked", { id, by })];
}

export function dismissFinding(run: Run, { id, reason, by }: { id: string; reason: string; by: Actor }): RunEvent[] {
  const finding = findingAt(run, id);
  // A coder that gave up on a finding leaves it sent back, and it may be the false alarm that the coder says it is.
  const blocked =
    finding.status === "sent-back" && finding.issue !== null && issueAt(run, finding.issue).block !== null;
  const commit = ruledOn(run, blocked ? finding : openFinding(run, id));
  return [event("finding.ruled", { id, status: "dismissed", reason, commit, by })];
}

/** Sends a finding to the issue named, or to the one that owns it or changed its file, or else to a new issue. */
export function sendFindingBack(
  run: Run,
  { id, issue, by }: { id: string; issue?: string | null; by: Actor },
): RunEvent[] {
  const finding = openFinding(run, id);
  const text = `${by.name} says: Please mend this. ${describeFinding(finding)}`;
  const author = issuesInOrder(run).findLast(
    ({ status, attempts }) => status !== "dropped" && submittedFiles(attempts).includes(finding.file ?? ""),
  );
  // Sending back an S1 lets the run merge again, so its owner is never guessed.
  const guess = (): string | undefined =>
    finding.severity === "S1"
      ? refuse(`No issue changed the file of ${id}. Name the issue that should mend it.`)
      : ownerOfFiles(run, [finding.file]);
  const owner = issue ?? finding.issue ?? author?.contract.key ?? guess();
  const raiser = finding.raisedOn === null ? null : issueAt(run, finding.raisedOn);
  const unmerged = raiser && !isFinished(raiser) ? raiser.attempts.filter(({ merged }) => !merged) : [];
  const isOnUnmerged = unmerged.some(
    ({ submission }) => submission?.commit === finding.commit && submission.files.includes(finding.file ?? ""),
  );
  if (isOnUnmerged && issue && issue !== finding.raisedOn && issue !== finding.issue)
    refuse(`${id} is on a change of ${finding.raisedOn} that has not merged, so send it back there.`);
  const sentTo = (key: string): RunEvent => event("finding.decided", { id, status: "sent-back", issue: key, by });
  if (owner) return [sentTo(owner), ...returnToCoder(run, { issue: owner, text, by })];
  refuseWhileMerging(run);
  const { key, added } = unplannedIssue(run, {
    title: `Mend ${id}: ${finding.summary}`,
    objective: `Mend the finding ${id} in the run's branch.`,
    criteria: [`This no longer holds: ${finding.summary}`],
    files: [finding.file, ...filesOnBranch(run)],
  });
  return [added, sentTo(key), event("issue.sent-back", { issue: key, text, by })];
}
