import { awaitedRound } from "@/server/core/forge/hear-forge";
import { labelsFor, PAUSED_LABEL } from "@/server/core/forge/labels";
import { mirrorOf } from "@/server/core/forge/mirror-run";
import { event, type RunEvent } from "@/server/core/run/events";
import { stampOf, wronglyQueued } from "@/server/core/run/shipping/pull-request";
import type { Run } from "@/server/core/run/state";
import { changeRun } from "@/server/platform/log/change-run";
import { hide } from "@/server/platform/log/redact";
import { runStream } from "@/server/platform/log/streams";
import type { Forge } from "@/workers/forge/forge";
import { unless } from "@/workers/forge/forge-errors";
import { runUrl } from "./project-forge";

function record(run: Run, events: RunEvent[]): Promise<unknown> {
  return changeRun({ runId: run.id, decide: () => events });
}

/** `present` is what the label should be. It is touched only on a change, since a person may have just added it. */
function pausedLabelOf({ paused, ended, forge }: Run): { present: boolean; differs: boolean } {
  const present = paused && !ended;
  return { present, differs: forge.source !== null && present !== forge.pausedLabel };
}

async function showOnIssue(forge: Forge, run: Run, number: number): Promise<void> {
  const { label, text } = mirrorOf(await hide(run, runStream(run.id)));
  const round = awaitedRound(run);
  if (round !== null && run.forge.asked !== round) {
    // The existing comments are recorded before the question shows, so that none of them passes for its answer.
    const comments = (await forge.comments.read(number)).map(({ id }) => id);
    await record(run, [event("forge.asked", { round, comments })]);
  }
  const url = runUrl(run.id);
  await forge.comments.setStatus({ number, body: `${text}\n\n${url ? `[Run ${run.id}](${url})` : `Run ${run.id}`}` });
  const { add, remove } = labelsFor(label);
  const paused = pausedLabelOf(run);
  if (paused.differs) (paused.present ? add : remove).push(PAUSED_LABEL);
  await forge.issues.changeLabels({ number, add, remove });
  // Only with some settings does a forge close the issue by itself on a merge.
  if (run.ended?.how === "merged") await forge.issues.close(number);
}

/** Merging a pull request whose base has been rewritten would bring back what was removed. */
async function closeOutdated(forge: Forge, run: Run, number: number): Promise<void> {
  await unless([404, 410], forge.issues.close(number));
  const body = `The history of the base branch was rewritten. The run's work goes on in \`${run.branch}\`.`;
  await unless([404, 410], forge.comments.setStatus({ number, body }));
  await record(run, [event("forge.withdrawn", { number })]);
}

/**
 * Takes what may no longer merge out of the merge queue, makes the issue show the run as it stands, and closes what an
 * ended run leaves open. It asks nothing if all that is so.
 */
export async function tellForge(forge: Forge, run: Run): Promise<void> {
  const { source, pull, outdatedPull, mirrored } = run.forge;
  if (outdatedPull) await closeOutdated(forge, run, outdatedPull);
  const commit = wronglyQueued(run);
  if (pull && commit) {
    await forge.pulls.dequeue(pull.number);
    await record(run, [event("forge.dequeued", { commit })]);
  }
  const finished = run.ended !== null;
  const stamp = stampOf([source && [mirrorOf(run), awaitedRound(run)], finished]);
  const { present, differs } = pausedLabelOf(run);
  if ((stamp === mirrored && !differs) || (!source && !finished)) return;
  if (source) await unless([404, 410], showOnIssue(forge, run, source.number));
  if (pull && run.ended?.how === "cancelled") await unless([404, 410], forge.issues.close(pull.number));
  const labelChange = differs ? [event("forge.paused-label", { present })] : [];
  await record(run, [...labelChange, event("forge.mirrored", { stamp, finished })]);
}
