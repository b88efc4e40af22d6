import {
  awaitedRound,
  hearAnswer,
  hearChecks,
  hearPausedLabel,
  hearReview,
  type RedCheck,
  type TrustedComment,
  unheard,
} from "@/server/core/forge/hear-forge";
import { PAUSED_LABEL } from "@/server/core/forge/labels";
import { answerQuestion } from "@/server/core/run/amendments/answer";
import { event, type RunEvent } from "@/server/core/run/events";
import { forgeActor } from "@/server/core/run/shipping/forge-state";
import type { Run } from "@/server/core/run/state";
import type { Forge } from "@/workers/forge/forge";
import { unless } from "@/workers/forge/forge-errors";
import { findLabel } from "@/workers/forge/issues";
import type { Check, ForgeIssue, PullRequest } from "@/workers/forge/shapes";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { noteUpstreamChange } from "@/workers/jobs/shipping/look-upstream";
import { attachUploads } from "./attach-uploads";

/** Appends what follows from the run as it is by then. */
export type RecordNews = (decide: (run: Run) => RunEvent[]) => Promise<unknown>;

export function endingOf({ state, head }: Pick<PullRequest, "state" | "head">): RunEvent[] {
  if (state === "open") return [];
  return [state === "merged" ? event("run.merged", { commit: head }) : event("run.cancelled", { by: forgeActor() })];
}

/** Those of the issues that are open. One that does not exist holds nothing up. */
export async function stillOpen(forge: Forge, numbers: readonly number[]): Promise<number[]> {
  const open: number[] = [];
  for (const number of numbers) if ((await unless([404, 410], forge.issues.read(number)))?.open) open.push(number);
  return open;
}

async function redChecks(forge: Forge, { head, base }: { head: string; base: string }): Promise<RedCheck[]> {
  const failedOn = async (commit: string): Promise<Check[]> =>
    (await forge.pulls.readChecks(commit)).filter(({ state }) => state === "failed");
  const failed = await failedOn(head);
  // Gitea ends a check's name with what set it off, such as "(push)".
  const jobOf = ({ name }: { name: string }): string => name.replace(/ \((push|pull_request)\)$/, "");
  const onBase = failed.length > 0 ? (await failedOn(base)).map(jobOf) : [];
  return failed.map((check) => ({ ...check, inherited: onBase.includes(jobOf(check)) }));
}

/** The comments that the run has not heard, with their files as attachments. */
async function withUploads(forge: Forge, run: Run, comments: TrustedComment[]): Promise<TrustedComment[]> {
  const fresh: TrustedComment[] = [];
  for (const comment of unheard(run, comments))
    fresh.push({ ...comment, body: await attachUploads(forge, run.projectId, comment.body) });
  return fresh;
}

async function hearIssue(forge: Forge, run: Run, issue: ForgeIssue, record: RecordNews): Promise<void> {
  const present = findLabel(issue.labels, PAUSED_LABEL) !== undefined;
  if (present !== run.forge.pausedLabel) {
    const labelling = present ? await forge.issues.readLabelling(issue, PAUSED_LABEL) : null;
    const addedBy = labelling && labelling.verdict !== "untrusted" ? labelling.by : null;
    const removedByOutsider = !present && (await forge.issues.wasRemovedByOutsider(issue, PAUSED_LABEL));
    await record((now) => hearPausedLabel(now, { present, addedBy, removedByOutsider }));
  }
  if (awaitedRound(run) === null) return;
  const comments = await withUploads(forge, run, await forge.comments.read(issue.number));
  await record((now) => hearAnswer(now, comments));
}

/** Reads what people and CI have done to a run's issue and pull request, and records what follows. */
export async function hearNews(forge: Forge, run: Run, record: RecordNews): Promise<void> {
  const { source, pull } = run.forge;
  // The issue is read before the pull request. The other way round, a merge in between would look like a closed issue.
  const issue = source && (await unless([404, 410], forge.issues.read(source.number)));
  const ending = pull ? endingOf(await forge.pulls.read(pull.number)) : [];
  // A forge may close a pull request by itself when its base is rewritten or deleted, which cancels nothing.
  const isUnmerged = pull && ending[0]?.type !== "run.merged";
  if (isUnmerged && (await noteUpstreamChange(await projectRepository(run.projectId), run, record))) return;
  if (issue?.open === false && ending.length === 0) ending.push(event("run.cancelled", { by: forgeActor() }));
  if (ending.length > 0) return void (await record(() => ending));

  if (issue) await hearIssue(forge, run, issue, record);
  const { waitsFor = [] } = run.readiness ?? {};
  if (waitsFor.length > 0 && (await stillOpen(forge, waitsFor)).length === 0) {
    const answer = { answer: "Those issues are closed now.", by: forgeActor() };
    await record((now) => (now.readiness?.waitsFor.length ? answerQuestion(now, answer) : []));
  }
  if (!pull || !run.integration) return;
  const { head, base, published } = run.integration;
  const failed = published === head ? await redChecks(forge, { head, base }) : null;
  const comments = await withUploads(forge, run, await forge.comments.readWithReviews(pull.number));
  await record((now) => [...(failed ? hearChecks(now, head, failed) : []), ...hearReview(now, comments)]);
}
