import { answerQuestion } from "@/server/core/run/amendments/answer";
import { briefRound } from "@/server/core/run/amendments/lookup";
import { filesOnBranch, ownerOfFiles, unplannedIssue } from "@/server/core/run/amendments/place-work";
import { openQuestions } from "@/server/core/run/amendments/questions";
import { requestChanges } from "@/server/core/run/amendments/request-changes";
import { evolve } from "@/server/core/run/evolve";
import { hasOpenS1 } from "@/server/core/run/findings/decide-findings";
import { hasRoomToAmend } from "@/server/core/run/issues/acts";
import { forgeActor } from "@/server/core/run/shipping/forge-state";
import { isReady, openQuestion } from "../readiness/readiness";
import { event, type RunEvent } from "../run/events";
import { isFinished, issuesInOrder, mergedFiles } from "../run/lookup";
import type { Run } from "../run/state";

/** A comment by someone with write access. */
export interface TrustedComment {
  /** Unique within an issue or pull request, and the same each time it is read. */
  id: string;
  author: string;
  body: string;
  path?: string;
  line?: number;
}

export interface RedCheck {
  name: string;
  log: string | null;
  /** It fails on the default branch too. */
  inherited: boolean;
}

const MAX_CI_FIXES = 3;
const MAX_LOG = 16_000;
const MAX_COMMENT = 10_000;
const PRAISE = /\b(lgtm|looks? (good|great)( to me)?|ship it|thanks?( you)?|nice|great|approved?)\b|:?\+1:?/gi;

export function unheard(run: Run, comments: readonly TrustedComment[]): TrustedComment[] {
  return comments.filter(({ id }) => !run.forge.heard.includes(id));
}

function asksForSomething({ body }: TrustedComment): boolean {
  return /[\p{L}\p{N}]/u.test(body.replace(PRAISE, ""));
}

/**
 * Each comment becomes a request for changes, once. Comments wait while an S1 is open, since sending an issue
 * back counts as a person having looked at its S1s.
 */
export function hearReview(run: Run, comments: readonly TrustedComment[]): RunEvent[] {
  const fresh = unheard(run, comments).filter(asksForSomething);
  const commit = run.integration?.head;
  if (fresh.length === 0 || !commit || hasOpenS1(run) || !hasRoomToAmend(run)) return [];
  // Unlike the dashboard, the forge cannot tell its reviewer that a merge has begun, so a comment still stops it.
  let open: Run = { ...run, status: "building" };
  const events = [event("forge.heard", { comments: fresh.map(({ id }) => id) })];
  for (const login of new Set(fresh.map(({ author }) => author))) {
    const said = fresh.filter(({ author }) => author === login);
    const comments = said.map(({ body, path, line }) => ({ text: body.slice(0, MAX_COMMENT), file: path, line }));
    const requested = hasRoomToAmend(open) ? requestChanges(open, { commit, comments, by: forgeActor(login) }) : [];
    events.push(...requested);
    // The next reviewer's request may need an issue of its own too.
    open = evolve(
      open,
      requested.map((each) => ({ ...each, at: run.updatedAt })),
    );
  }
  return events;
}

/** Red checks go to the issue that changed a file that their log names, or else to an issue of their own. */
function sendChecksBack(run: Run, names: string[], text: string): RunEvent[] {
  const named = issuesInOrder(run).findLast((issue) => mergedFiles(issue).some((file) => text.includes(file)));
  const sentTo = (issue: string): RunEvent => event("issue.sent-back", { issue, text, by: forgeActor() });
  const owner = named?.contract.key ?? ownerOfFiles(run, [null]);
  if (owner) return [sentTo(owner)];
  const { key, added } = unplannedIssue(run, {
    title: `Mend the forge's checks: ${names.join(", ")}`,
    objective: `The forge's own checks fail on the run's branch. Mend the cause.\n\n${text}`,
    criteria: ["The cause of that failure is mended"],
    files: filesOnBranch(run),
  });
  return [added, sentTo(key)];
}

/** Red checks on the head bar the merge. They go to a coder once per commit, unless the fault came with the base. */
export function hearChecks(run: Run, commit: string, failed: readonly RedCheck[]): RunEvent[] {
  const { red, fixed } = run.forge;
  if (commit !== run.integration?.head || !issuesInOrder(run).every(isFinished)) return [];
  const checks = failed.map(({ name }) => name).sort();
  const known = red?.commit === commit ? red.checks : [];
  if (JSON.stringify(known) === JSON.stringify(checks)) return [];
  if (checks.length === 0) return [event("forge.checked", { red: null, sentBack: false })];

  const own = failed.filter(({ inherited }) => !inherited);
  const logs = own.map(({ name, log }) => `The forge's check "${name}" failed.\n${log?.slice(-MAX_LOG) ?? ""}`.trim());
  const sentBack = own.length > 0 && fixed.length < MAX_CI_FIXES && !fixed.includes(commit);
  const reason = own.length > 0 ? "The coders did not get them to pass." : "They fail on the default branch too.";
  return [
    event("forge.checked", { red: { commit, checks, reason }, sentBack }),
    ...(sentBack ? sendChecksBack(run, checks, logs.join("\n\n")) : []),
  ];
}

/**
 * The number of the question that a reply on the issue would answer, or null where none is wanted. Of the agents'
 * questions that is the oldest. A brief that triage rejected takes no reply.
 */
export function awaitedRound(run: Run): number | null {
  if (run.ended) return null;
  const [asked] = openQuestions(run);
  if (asked) return briefRound(run) + run.questions.indexOf(asked) + 1;
  return openQuestion(run) && (!isReady(run) || run.triage?.verdict === "ask") ? briefRound(run) : null;
}

/** Replies that came after the question was put on the issue are its answer. */
export function hearAnswer(run: Run, comments: readonly TrustedComment[]): RunEvent[] {
  const fresh = unheard(run, comments);
  const last = fresh.at(-1);
  const round = awaitedRound(run);
  if (!last || round === null || run.forge.asked !== round) return [];
  const answer = fresh.map(({ body }) => body.slice(0, MAX_COMMENT)).join("\n\n");
  return [
    event("forge.heard", { comments: fresh.map(({ id }) => id) }),
    ...answerQuestion(run, { answer, question: openQuestions(run)[0]?.id, by: forgeActor(last.author) }),
  ];
}

/** `addedBy` is null unless that person has write access. Only a change counts, as the dashboard pauses runs too. */
export function hearPausedLabel(
  run: Run,
  { present, addedBy, removedByOutsider }: { present: boolean; addedBy: string | null; removedByOutsider?: boolean },
): RunEvent[] {
  if (present === run.forge.pausedLabel) return [];
  return [
    event("forge.paused-label", { present }),
    ...(present && addedBy && !run.paused ? [event("run.paused", { by: forgeActor(addedBy) })] : []),
    ...(!present && !removedByOutsider && run.paused ? [event("run.resumed", { by: forgeActor() })] : []),
  ];
}
