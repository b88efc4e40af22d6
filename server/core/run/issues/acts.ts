import { claimMatcher } from "@/server/core/claims/claims";
import { placeOf } from "@/server/core/evidence/wording";
import type { Actor } from "@/server/core/team/actor";
import { event, type RunEvent } from "../events";
import { claimsOf, findingsToMend, hasMergedWork, isFinished, issueAt, issuesInOrder, mergedFiles } from "../lookup";
import { refuse, refuseWhileMerging } from "../refuse";
import type { Run } from "../state";
import { isCandidate } from "./dependencies";
import { describeFinding } from "./describe-failures";
import { decideDrop } from "./judge-issues";
import type { Issue } from "./state";

type OnIssue<Fields = unknown> = Fields & { issue: string; by: Actor };

const MAX_REMARKS = 500;

function undroppedIssue(run: Run, key: string): Issue {
  const issue = issueAt(run, key);
  if (issue.status === "dropped") refuse(`${key} has been dropped. A new version of the plan can bring it back.`);
  return issue;
}

/** A mend by hand is waiting to become the issue's next attempt, and sending the issue back again would discard it. */
function requireNoMend(issue: Issue): void {
  if (issue.mendedOn && !issue.block)
    refuse(`${issue.contract.key} is about to take in a mend by hand, so this was not sent. Send it back after that.`);
}

export function pauseIssue(run: Run, data: OnIssue<{ paused: boolean }>): RunEvent[] {
  if (isFinished(undroppedIssue(run, data.issue))) refuse(`${data.issue} has merged.`);
  return [event("issue.paused", data)];
}

/** Gives the coder another go, with a person's words. It unblocks the issue, and counts as having looked at its S1s. */
export function sendBack(run: Run, data: OnIssue<{ text: string; mendedOn?: string }>): RunEvent[] {
  const { issue: key, by } = data;
  const issue = undroppedIssue(run, key);
  refuseWhileMerging(run);
  requireNoMend(issue);
  const s1s = findingsToMend(run, issue, "open").filter(({ severity }) => severity === "S1");
  const text = [
    ...s1s.map(describeFinding),
    data.text ? `${by.name} says: ${data.text}` : `${by.name} asks you to try again.`,
  ].join("\n\n");
  return [
    ...s1s.map(({ id }) => event("finding.decided", { id, status: "sent-back", issue: key })),
    ...(issue.block ? [event("issue.unblocked", { issue: key, by })] : []),
    event("issue.sent-back", { ...data, text }),
  ];
}

/** Takes a person's own commits, from a branch at the origin, as the issue's next attempt. */
export function mendIssue(run: Run, { branch, ...data }: OnIssue<{ branch: string }>): RunEvent[] {
  const issue = undroppedIssue(run, data.issue);
  if (!issue.block || !issue.kept) refuse(`${data.issue} is not blocked. Only a blocked issue can be mended.`);
  return sendBack(run, { ...data, text: `I have mended this on the branch ${branch}.`, mendedOn: branch });
}

interface ChangeRequest {
  text: string;
  file?: string | null;
  line?: number | null;
  issue?: string | null;
}

/** Each comment goes to the issue that it names, or that changed its file, or else to the last to merge. */
export function requestChanges(
  run: Run,
  { commit, comments, by }: { commit: string; comments: ChangeRequest[]; by: Actor },
): RunEvent[] {
  if (commit !== run.integration?.head) refuse("The branch has moved since you looked. Read it again.");
  const merged = issuesInOrder(run).filter(hasMergedWork);
  const ownerOf = ({ issue, file }: ChangeRequest): string => {
    const author = merged.findLast((each) => file && mergedFiles(each).includes(file));
    const claimant = merged.findLast((each) => file && claimMatcher(claimsOf(each))(file));
    return issue ?? (author ?? claimant ?? merged.at(-1) ?? refuse("Nothing has merged yet.")).contract.key;
  };
  return [...new Set(comments.map(ownerOf))].flatMap((issue) => {
    const texts = comments
      .filter((each) => ownerOf(each) === issue)
      .map(({ text, file, line }) => (file ? `${placeOf({ file, line })}: ${text}` : text));
    return sendBack(run, { issue, text: texts.join("\n"), by });
  });
}

/** Drops the issue's unmerged work, and the issues that depend on it, so that the rest can ship. */
export function dropIssue(run: Run, { issue: key, reason, by }: OnIssue<{ reason: string }>): RunEvent[] {
  const issue = undroppedIssue(run, key);
  if (issue.status === "merged") refuse(`${key} has merged. Request changes to undo it.`);
  const dropped = new Set([key]);
  for (const each of issuesInOrder(run)) {
    const lostDependency = each.contract.dependsOn.some(
      (name) => dropped.has(name) && !hasMergedWork(issueAt(run, name)),
    );
    if (lostDependency && !isFinished(each)) dropped.add(each.contract.key);
  }
  return [...dropped].map((each) => {
    const why = each === key ? reason : `It depends on ${key}, which was dropped.`;
    return event("issue.dropped", { ...decideDrop(run, issueAt(run, each)), reason: why, by });
  });
}

function requireRoom(remarks: readonly unknown[]): void {
  if (remarks.length >= MAX_REMARKS) refuse(`An issue takes at most ${MAX_REMARKS} of these.`, "too-many");
}

function toNextAttempt(issue: string, by: Actor): RunEvent {
  return event("issue.sent-back", { issue, text: `${by.name} has sent you a message. Act on it.`, by });
}

/** Takes a message only where a coder is sure to read it. */
export function messageCoder(run: Run, data: OnIssue<{ text: string }>): RunEvent[] {
  const { issue: key, by } = data;
  const issue = undroppedIssue(run, key);
  if (issue.status !== "coding" && issue.status !== "waiting")
    refuse(`The coder has submitted ${key}, so the message was not sent. Send it back instead.`);
  if (issue.block) refuse(`${key} is blocked, so the message was not sent. Unblock it with guidance instead.`);
  requireNoMend(issue);
  requireRoom(issue.messages);
  // Between attempts, the earlier commit could yet be accepted, as when its gates are run again.
  const isBetween = issue.status === "waiting" && issue.candidate !== null;
  return [event("issue.messaged", data), ...(isBetween ? [toNextAttempt(key, by)] : [])];
}

/**
 * What must follow the end of an attempt whose coder has read the first `read` messages. Words that came too late for it
 * start another attempt, even if it gave up.
 */
export function passOnUnread(issue: Issue, { read, gaveUp }: { read: number; gaveUp: boolean }): RunEvent[] {
  const { key } = issue.contract;
  const unread = issue.messages[read];
  const goesOn = gaveUp && (unread !== undefined || issue.pending.length > 0);
  return [
    ...(goesOn ? [event("issue.unblocked", { issue: key })] : []),
    ...(unread ? [toNextAttempt(key, unread.by)] : []),
  ];
}

export function commentOnIssue(run: Run, data: OnIssue<{ text: string }>): RunEvent[] {
  requireRoom(issueAt(run, data.issue).comments);
  return [event("issue.commented", data)];
}

/** Without an issue, or for one that has merged, the gates run on the integration head. */
export function rerunGates(
  run: Run,
  { issue: key, gates, by }: { issue: string | null; gates: string[]; by: Actor },
): RunEvent[] {
  if (!run.signed) refuse("The plan has not been signed.");
  const known = run.signed.settings.gates.map(({ name }) => name);
  const unknown = gates.find((name) => !known.includes(name));
  if (unknown) refuse(`There is no gate "${unknown}". The gates are: ${known.join(", ")}.`, "not-found");
  const names = gates.length > 0 ? gates : known;
  const issue = key === null ? null : issueAt(run, key);
  if (!issue || issue.status === "merged") {
    if (!run.integration?.train) refuse("Nothing has merged yet.");
    return [event("gate.rerun", { issue: null, gates: names, by })];
  }
  if (issue.status === "coding" || issue.candidate?.merged || !isCandidate(issue) || issue.block?.limit === "s1") {
    refuse(`${key} has no commit that is waiting on its gates.`);
  }
  const unblocked = issue.block ? [event("issue.unblocked", { issue: issue.contract.key, by })] : [];
  return [...unblocked, event("gate.rerun", { issue: key, gates: names, by })];
}

export function quarantineTest(run: Run, data: { name: string; reason: string; by: Actor }): RunEvent[] {
  if (!run.signed) refuse("The plan has not been signed.");
  return [event("test.quarantined", data)];
}
