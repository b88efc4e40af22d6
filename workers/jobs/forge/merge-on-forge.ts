import { setTimeout as sleep } from "node:timers/promises";
import { event, type RunEvent } from "@/server/core/run/events";
import { must } from "@/server/core/run/lookup";
import { holdOn } from "@/server/core/run/pull-request";
import type { Run } from "@/server/core/run/state";
import type { Forge, MergeOutcome } from "@/workers/forge/forge";
import type { Job } from "../lease/job";
import { projectRepository } from "../support/project-repository";
import { endingOf, hearNews, type RecordNews } from "./hear-news";
import { withForge } from "./project-forge";

/** A forge needs a moment after a push to work out that it can merge, and sends no webhook when it has. */
const WAITS_MS = [250, 500, 1_000, 2_000, 4_000];
const CI_START_MS = 5 * 60_000;

/** Where the default branch has checks, none on the head means that CI has not begun, not that it is green. */
async function awaitsCi(forge: Forge, run: Run): Promise<boolean> {
  const { head, base } = must(run.integration, "integration branch");
  if (Date.now() > must(run.forge.pull, "pull request").since + CI_START_MS) return false;
  return (await forge.readChecks(head)).length === 0 && (await forge.readChecks(base)).length > 0;
}

async function askToMerge(forge: Forge, run: Run): Promise<MergeOutcome> {
  const { head: commit, base } = must(run.integration, "integration branch");
  const { number } = must(run.forge.pull, "pull request");
  if (await awaitsCi(forge, run))
    return { outcome: "waiting", reason: "The forge's checks have not begun.", onChecks: true };
  const result = await forge.merge({ number, commit, baseCommit: base });
  if (result.outcome !== "base-moved") return result;
  const repository = await projectRepository(run.projectId, [commit, result.commit]);
  const isTested = await repository.isAncestor(result.commit, commit);
  return isTested ? forge.merge({ number, commit, baseCommit: result.commit }) : result;
}

function eventsOf(result: MergeOutcome, commit: string): RunEvent[] {
  const held = (reason: string, needsPerson: boolean): RunEvent[] => [
    event("forge.held", { commit, reason, needsPerson }),
  ];
  switch (result.outcome) {
    case "merged":
      return endingOf({ state: "merged", head: result.head });
    case "closed":
      return endingOf({ state: "closed", head: commit });
    case "base-moved":
      return [event("upstream.moved", { commit: result.commit })];
    case "queued":
      return held("It is in the forge's merge queue.", false);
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
  if (!hold) return;
  const events = eventsOf(await askToMerge(forge, run), hold.commit);
  if (events.some(({ type, data }) => type === "forge.held" && data.reason === hold.reason)) return;
  await record((now) => (now.integration?.head === hold.commit ? events : []));
}

export function mergeOnForge(job: Job<"merge">): Promise<void> {
  return withForge(job, async (forge) => {
    await hearNews(forge, job.run, (decide) => job.record(decide));
    const run = job.latest();
    if (!run.work[job.key]) return;
    for (const wait of [...WAITS_MS, null]) {
      const events = eventsOf(await askToMerge(forge, run), job.task.commit);
      const isRefused = events.some(({ type, data }) => type === "forge.held" && data.needsPerson);
      if (!isRefused || wait === null) return void (await job.record(events));
      await sleep(wait);
      job.signal.throwIfAborted();
    }
  });
}
