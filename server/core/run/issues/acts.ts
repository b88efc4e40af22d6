import type { Actor } from "@/server/core/team/actor";
import { answerQuestion } from "../amendments/answer";
import { messagesTo } from "../amendments/lookup";
import { openQuestionOf } from "../amendments/questions";
import { event, type RunEvent, type RunEventData } from "../events";
import { findingsToMend, hasMergedWork, isFinished, issueAt, issuesInOrder } from "../lookup";
import { refuse, refuseWhileMerging } from "../refuse";
import type { Run } from "../state";
import { isCandidate } from "./dependencies";
import { describeFinding } from "./describe-failures";
import { decideDrop } from "./judge-issues";
import type { Issue } from "./state";

type OnIssue<Fields = unknown> = Fields & { issue: string; by: Actor };

const MAX_COMMENTS = 500;
const MAX_AMENDMENTS = 500;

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

export function hasRoomToAmend({ amendments }: Run): boolean {
  return amendments.length < MAX_AMENDMENTS;
}

export function requireRoomToAmend(run: Run): void {
  if (!hasRoomToAmend(run))
    refuse(`A run takes at most ${MAX_AMENDMENTS} requests and messages. File a new brief.`, "too-many");
}

/** Gives the coder another go. It unblocks the issue, and counts as a person having looked at its S1s. */
export function returnToCoder(run: Run, data: RunEventData["issue.sent-back"]): RunEvent[] {
  const { issue: key, by } = data;
  const issue = undroppedIssue(run, key);
  refuseWhileMerging(run);
  requireNoMend(issue);
  const s1s = findingsToMend(run, issue, "open").filter(({ severity }) => severity === "S1");
  return [
    ...s1s.map(({ id }) => event("finding.decided", { id, status: "sent-back", issue: key })),
    ...(issue.block ? [event("issue.unblocked", { issue: key, by })] : []),
    event("issue.sent-back", { ...data, text: [...s1s.map(describeFinding), data.text].join("\n\n") }),
  ];
}

/** A person's words are guidance for a blocked issue, and a request for changes to any other. */
export function sendBack(run: Run, { issue: key, text, by }: OnIssue<{ text: string }>): RunEvent[] {
  if (!text) return returnToCoder(run, { issue: key, text: `${by.name} asks you to try again.`, by });
  if (openQuestionOf(run, key)) return answerQuestion(run, { question: key, answer: text, by });
  requireRoomToAmend(run);
  const amendments = [{ kind: issueAt(run, key).block ? ("guidance" as const) : ("request" as const), text }];
  return returnToCoder(run, { issue: key, text: `${by.name} says: ${text}`, amendments, by });
}

/** Takes a person's own commits, from a branch at the origin, as the issue's next attempt. */
export function mendIssue(run: Run, { branch, ...data }: OnIssue<{ branch: string }>): RunEvent[] {
  const issue = undroppedIssue(run, data.issue);
  if (!issue.block || !issue.kept) refuse(`${data.issue} is not blocked. Only a blocked issue can be mended.`);
  const text = `${data.by.name} says: I have mended this on the branch ${branch}.`;
  return returnToCoder(run, { ...data, text, mendedOn: branch });
}

/** The other issues that go if this one is dropped. Those that depend on merged work stay, since that work does. */
export function droppedWith(run: Run, key: string): string[] {
  const dropped = new Set([key]);
  for (const each of issuesInOrder(run)) {
    const lostDependency = each.contract.dependsOn.some(
      (name) => dropped.has(name) && !hasMergedWork(issueAt(run, name)),
    );
    if (lostDependency && !isFinished(each)) dropped.add(each.contract.key);
  }
  return [...dropped].slice(1);
}

/** Drops the issue's unmerged work, and the issues that depend on it, so that the rest can ship. */
export function dropIssue(run: Run, { issue: key, reason, by }: OnIssue<{ reason: string }>): RunEvent[] {
  const issue = undroppedIssue(run, key);
  if (issue.status === "merged") refuse(`${key} has merged. Request changes to undo it.`);
  return [key, ...droppedWith(run, key)].map((each) => {
    const why = each === key ? reason : `It depends on ${key}, which was dropped.`;
    return event("issue.dropped", { ...decideDrop(run, issueAt(run, each)), reason: why, by });
  });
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
  requireRoomToAmend(run);
  if (openQuestionOf(run, key)) return answerQuestion(run, { question: key, answer: data.text, by });
  // Between attempts, the earlier commit could yet be accepted, as when its gates are run again.
  const isBetween = issue.status === "waiting" && issue.candidate !== null;
  return [event("issue.messaged", data), ...(isBetween ? [toNextAttempt(key, by)] : [])];
}

/**
 * What must follow the end of an attempt whose coder has read the first `read` messages. Words that came too late for it
 * start another attempt, even if it gave up.
 */
export function passOnUnread(run: Run, key: string, { read, gaveUp }: { read: number; gaveUp: boolean }): RunEvent[] {
  const issue = issueAt(run, key);
  const unread = messagesTo(run, key)[read];
  const goesOn = gaveUp && (unread !== undefined || issue.pending.length > 0);
  return [
    ...(goesOn ? [event("issue.unblocked", { issue: key })] : []),
    ...(unread ? [toNextAttempt(key, unread.by)] : []),
  ];
}

export function commentOnIssue(run: Run, data: OnIssue<{ text: string }>): RunEvent[] {
  if (issueAt(run, data.issue).comments.length >= MAX_COMMENTS)
    refuse(`An issue takes at most ${MAX_COMMENTS} comments.`, "too-many");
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
