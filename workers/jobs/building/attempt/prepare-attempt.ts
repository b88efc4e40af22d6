import { isDeepStrictEqual } from "node:util";
import { needsPerson } from "@/server/core/errors";
import { event } from "@/server/core/run/events";
import { conflicted } from "@/server/core/run/issues/judge-issues";
import type { AttemptBase, Issue, Prepared } from "@/server/core/run/issues/state";
import { issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import { settingsWrittenBy } from "@/server/core/run/plan/commit-settings";
import type { Run } from "@/server/core/run/state";
import type { JobContext } from "@/workers/jobs/context/job-context";
import { commitSettingsFile } from "@/workers/jobs/planning/settings-file";
import { changeOf, compose, joinUpstream, submissionOf } from "@/workers/jobs/shipping/compose";
import type { Composition } from "@/workers/jobs/shipping/settle-lockfiles";

/** The commits that composing this base reads. */
export function commitsFor(run: Run, issue: Issue, { onto, builtOn }: AttemptBase): string[] {
  const own = [issue.upstream, issue.kept?.base, issue.kept?.commit].filter((commit) => typeof commit === "string");
  return [onto, ...builtOn.map((each) => submissionOf(run, each).commit), ...own];
}

/** An attempt's base: the integration head, with the unmerged commits that the issue waits for applied to it. */
export async function composeAttemptBase(
  context: JobContext,
  issue: Issue,
  { onto, builtOn }: AttemptBase,
  at: number,
): Promise<Composition> {
  if (issue.upstream) return joinUpstream(context, { onto, upstream: issue.upstream, at });
  const last = builtOn.at(-1);
  // On a chain, the last commit usually holds all the others already.
  if (last) {
    const under = submissionOf(context.job.run, last);
    if (under.onto === onto && isDeepStrictEqual([...under.builtOn, last], builtOn))
      return { commit: last.commit, relocked: false, conflict: null };
  }
  return compose(context, { onto, at, changes: builtOn.map((each) => changeOf(context.job.run, each)) });
}

/** The work on a person's branch, or what is wrong with that branch. */
async function fetchMend(context: JobContext, issue: Issue, branch: string): Promise<Issue["kept"] | string> {
  const { base } = must(issue.kept, "work to mend");
  try {
    const { commit } = await context.repository.fetch(branch);
    if (commit && (await context.repository.isAncestor(base, commit))) return { base, commit };
  } catch (error) {
    if (!needsPerson(error)) throw error;
  }
  return `The repository has no branch ${branch} that continues this issue. Start one with \`millwright checkout\`, and push it.`;
}

/** Puts together what the attempt starts from. Null if another issue's commit no longer applies, and goes back first. */
export async function prepareAttempt(context: JobContext, key: string): Promise<Prepared | null> {
  const { job } = context;
  const issue = issueAt(job.run, key);
  const { attemptBase, startedAt: at, number, mendedOn } = lastAttempt(issue);
  const composed = await composeAttemptBase(context, issue, attemptBase, at);
  const culprit = attemptBase.builtOn.find((each) => each.key === composed.conflict?.key);
  if (culprit && composed.conflict) {
    const { files } = composed.conflict;
    await job.record((run) => [event("attempt.withdrawn", { issue: key }), ...conflicted(run, { ...culprit, files })]);
    return null;
  }
  const base = composed.commit;
  const change = settingsWrittenBy(job.run, key);
  const written = change && { base, commit: await commitSettingsFile(context.repository, { base, change, at }) };
  const kept = mendedOn ? await fetchMend(context, issue, mendedOn) : (written ?? issue.kept);
  if (typeof kept === "string") {
    const block = { limit: "mend" as const, reason: kept };
    await job.record([event("attempt.withdrawn", { issue: key }), event("issue.blocked", { issue: key, block })]);
    return null;
  }
  const own = await compose(context, {
    onto: base,
    at,
    changes: kept ? [{ key, ...kept, message: `${key}, before attempt ${number}\n` }] : [],
  });
  const prepared = {
    base,
    start: own.commit,
    conflicts: (own.conflict ?? (kept ? null : composed.conflict))?.files ?? [],
  };
  const from = attemptBase.builtOn.at(-1)?.commit === base ? base : attemptBase.onto;
  await context.recordWith([from, base, own.commit], () => [event("attempt.prepared", { issue: key, ...prepared })]);
  return prepared;
}
