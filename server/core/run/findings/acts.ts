import type { Actor } from "@/server/core/team/actor";
import { event, type RunEvent } from "../events";
import { sendBack } from "../issues/acts";
import { describeFinding } from "../issues/describe-failures";
import { findingAt, headOf, issueAt, issuesInOrder, submittedFiles } from "../lookup";
import { refuse } from "../refuse";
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

/** Sends a finding to the issue named, or to the one that owns it, or else to the one that changed its file. */
export function sendFindingBack(
  run: Run,
  { id, issue, by }: { id: string; issue?: string | null; by: Actor },
): RunEvent[] {
  const finding = openFinding(run, id);
  const text = `Please mend this. ${describeFinding(finding)}`;
  const submitted = issuesInOrder(run).filter(
    ({ status, attempts }) => status !== "dropped" && attempts.some(({ submission }) => submission),
  );
  const author = submitted.findLast(({ attempts }) => submittedFiles(attempts).includes(finding.file ?? ""));
  // Sending back an S1 lets the run merge again, so its owner is never guessed.
  const guess = author ?? (finding.severity === "S1" ? undefined : submitted.at(-1));
  const owner =
    issue ??
    finding.issue ??
    guess?.contract.key ??
    refuse(`No issue changed the file of ${id}. Name the issue that should mend it.`);
  return [
    event("finding.decided", { id, status: "sent-back", issue: owner, by }),
    ...sendBack(run, { issue: owner, text, by }),
  ];
}
