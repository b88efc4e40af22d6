import { setTimeout as sleep } from "node:timers/promises";
import { POLICY_ID } from "@/server/core/autonomy/autonomy-settings";
import { expectsCi } from "@/server/core/forge/expects-ci";
import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { holdOn } from "@/server/core/run/shipping/pull-request";
import type { Run } from "@/server/core/run/state";
import { changeRun } from "@/server/platform/log/change-run";
import type { Forge } from "@/workers/forge/forge";
import type { MergeOutcome } from "@/workers/forge/shapes";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import type { Job } from "@/workers/runtime/leased-job";
import { endingOf, hearNews, type RecordNews } from "./hear-news";
import { withForge } from "./project-forge";

/** A forge needs a moment after a push to work out that it can merge, and sends no webhook when it has. */
const WAITS_MS = [250, 500, 1_000, 2_000, 4_000];
const CI_START_MS = 5 * 60_000;

/**
 * Where the default branch has checks, none on the head means that CI has not begun, not that it is green. CI that runs
 * only on pull requests leaves none there, and a policy approves before it can start, so then the tree is asked too.
 */
async function awaitsCi(forge: Forge, run: Run): Promise<boolean> {
  const { head, base } = must(run.integration, "integration branch");
  if (Date.now() > must(run.forge.pull, "pull request").since + CI_START_MS) return false;
  if ((await forge.pulls.readChecks(head)).length > 0) return false;
  if ((await forge.pulls.readChecks(base)).length > 0) return true;
  if (!run.approvals.some(({ by }) => by.id === POLICY_ID)) return false;
  return expectsCi(await (await projectRepository(run.projectId, [head])).listFiles(head));
}

async function askToMerge(forge: Forge, run: Run): Promise<MergeOutcome> {
  const { head: commit, base } = must(run.integration, "integration branch");
  const { number } = must(run.forge.pull, "pull request");
  if (holdOn(run)?.queued) return forge.pulls.merge({ number, commit, baseCommit: base, queued: true });
  if (await awaitsCi(forge, run))
    return { outcome: "waiting", reason: "The forge's checks have not begun.", onChecks: true };
  const result = await forge.pulls.merge({ number, commit, baseCommit: base });
  if (result.outcome !== "base-moved") return result;
  const repository = await projectRepository(run.projectId, [commit, result.commit]);
  // A branch that was rewound is an ancestor of the commit too, and the merge would bring back what it lost.
  const isTested =
    (await repository.isAncestor(result.commit, commit)) && (await repository.isAncestor(base, result.commit));
  return isTested ? forge.pulls.merge({ number, commit, baseCommit: result.commit }) : result;
}

function eventsOf(result: MergeOutcome, commit: string): RunEvent[] {
  const held = (reason: string, needsPerson: boolean, queued?: true): RunEvent[] => [
    event("forge.held", { commit, reason, needsPerson, ...(queued && { queued }) }),
  ];
  switch (result.outcome) {
    case "merged":
      return endingOf({ state: "merged", head: result.head });
    case "closed":
      return endingOf({ state: "closed", head: commit });
    case "base-moved":
      return [event("upstream.moved", { commit: result.commit })];
    case "queued":
      return held("It is in the forge's merge queue.", false, true);
    case "unqueued":
      return held(
        "It left the merge queue unmerged. Queue it again on the forge, ask for changes, or cancel.",
        true,
        true,
      );
    case "red":
      return held("One of the forge's checks has just failed.", false);
    case "head-moved":
      return held("Someone else pushed to the run's branch. Merge the pull request on the forge, or close it.", true);
    case "waiting":
      return held(result.reason, !result.onChecks);
  }
}

/** Asks the forge once more to merge a head that it has held. */
export async function retryHeldMerge(forge: Forge, run: Run, record: RecordNews): Promise<void> {
  const hold = holdOn(run);
  if (!hold || !run.forge.pull) return;
  const events = eventsOf(await askToMerge(forge, run), hold.commit);
  if (events.some(({ type, data }) => type === "forge.held" && data.reason === hold.reason)) return;
  await record((now) => (now.integration?.head === hold.commit ? events : []));
}

/** A pause or a comment may have stopped this work meanwhile. The run must still know, to take it out of the queue. */
async function recordQueued(job: Job<"merge">, events: RunEvent[]): Promise<void> {
  try {
    await job.record(events);
  } finally {
    await changeRun({ runId: job.run.id, decide: ({ ended, forge }) => (ended || forge.hold?.queued ? [] : events) });
  }
}

export function mergeOnForge(job: Job<"merge">): Promise<void> {
  return withForge(job, async (forge) => {
    await hearNews(forge, job.run, (decide) => job.record(decide));
    const run = job.latest();
    if (!run.work[job.key]) return;
    for (const wait of [...WAITS_MS, null]) {
      const result = await askToMerge(forge, run);
      const events = eventsOf(result, job.task.commit);
      if (result.outcome === "queued") return recordQueued(job, events);
      const isRefused = events.some(({ type, data }) => type === "forge.held" && data.needsPerson);
      if (!isRefused || wait === null) return void (await job.record(events));
      await sleep(wait);
      job.signal.throwIfAborted();
    }
  });
}
