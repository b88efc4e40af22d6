import { hasOpenS1 } from "@/server/core/run/findings/decide-findings";
import { requestChanges } from "@/server/core/run/issues/acts";
import { answerQuestion } from "@/server/core/run/plan/acts";
import { forgeActor } from "@/server/core/run/shipping/forge-state";
import { isReady, openQuestion } from "../readiness/readiness";
import { event, type RunEvent } from "../run/events";
import { isFinished, issuesInOrder, submittedFiles } from "../run/lookup";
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

function unheard(run: Run, comments: readonly TrustedComment[]): TrustedComment[] {
  return comments.filter(({ id }) => !run.forge.heard.includes(id));
}

function asksForSomething({ body }: TrustedComment): boolean {
  return /[\p{L}\p{N}]/u.test(body.replace(PRAISE, ""));
}

/**
 * Each comment goes once to the coder whose file it is on. Comments wait while an S1 is open, since sending an issue
 * back counts as a person having looked at its S1s.
 */
export function hearReview(run: Run, comments: readonly TrustedComment[]): RunEvent[] {
  const fresh = unheard(run, comments).filter(asksForSomething);
  const commit = run.integration?.head;
  if (fresh.length === 0 || !commit || hasOpenS1(run)) return [];
  // Unlike the dashboard, the forge cannot tell its reviewer that a merge has begun, so a comment still stops it.
  const open: Run = { ...run, status: "building" };
  const sentBack = [...new Set(fresh.map(({ author }) => author))].flatMap((login) =>
    requestChanges(open, {
      commit,
      by: forgeActor(login),
      comments: fresh
        .filter(({ author }) => author === login)
        .map(({ body, path, line }) => ({ text: body.slice(0, MAX_COMMENT), file: path, line })),
    }),
  );
  return [event("forge.heard", { comments: fresh.map(({ id }) => id) }), ...sentBack];
}

/** The issue that changed a file that the log names, or else the last. */
function suspectOf(run: Run, log: string): string | undefined {
  const merged = issuesInOrder(run).filter(({ status }) => status === "merged");
  const named = merged.findLast(({ attempts }) => submittedFiles(attempts).some((file) => log.includes(file)));
  return (named ?? merged.at(-1))?.contract.key;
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
  const issue = suspectOf(run, logs.join("\n"));
  const sentBack = own.length > 0 && fixed.length < MAX_CI_FIXES && !fixed.includes(commit);
  const reason = own.length > 0 ? "The coders did not get them to pass." : "They fail on the default branch too.";
  return [
    event("forge.checked", { red: { commit, checks, reason }, sentBack }),
    ...(sentBack && issue ? [event("issue.sent-back", { issue, text: logs.join("\n\n"), by: forgeActor() })] : []),
  ];
}

/** Whether a reply on the issue is wanted. A brief that triage rejected takes none. */
export function awaitsReply(run: Run): boolean {
  return !run.ended && openQuestion(run) !== null && (!isReady(run) || run.triage?.verdict === "ask");
}

/** Replies that came after the question was put on the issue are its answer. */
export function hearAnswer(run: Run, comments: readonly TrustedComment[]): RunEvent[] {
  const fresh = unheard(run, comments);
  const last = fresh.at(-1);
  if (!last || !awaitsReply(run) || run.forge.asked !== run.answers.length) return [];
  const answer = fresh.map(({ body }) => body.slice(0, MAX_COMMENT)).join("\n\n");
  return [
    event("forge.heard", { comments: fresh.map(({ id }) => id) }),
    ...answerQuestion(run, { answer, by: forgeActor(last.author) }),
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
