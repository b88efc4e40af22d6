import { event } from "@/server/core/run/events";
import { conflicted } from "@/server/core/run/judge-issues";
import { issueAt, must } from "@/server/core/run/lookup";
import { footingFor, outOfPlay } from "@/server/core/run/standing";
import type { Job } from "./lease/job";
import { openBench } from "./support/bench";
import { compose } from "./support/compose";
import { commitsFor, layFooting } from "./support/prepare-attempt";
import { bundlesOf } from "./support/project-repository";

/** Moves a change whose red gates may be inherited onto the fixed commits, to be gated again. No model is called. */
export async function carry(job: Job<"carry">): Promise<void> {
  const { run, task, work } = job;
  const key = task.issue;
  const issue = issueAt(run, key);
  const offer = must(issue.offer, "offer");
  const footing = must(footingFor(run, issue, outOfPlay(run)), "footing");
  const bench = await openBench(job, commitsFor(run, issue, footing));
  const at = work.requestedAt;
  const laid = await layFooting(bench, issue, footing, at);
  const message = `${key}, attempt ${task.attempt}, carried over (${task.revision + 1})\n`;
  const carried = laid.conflict
    ? laid
    : await compose(bench, {
        onto: laid.commit,
        at,
        changes: [{ key, base: offer.base, commit: offer.commit, message }],
      });
  if (carried.conflict) {
    const { key: culprit, files } = carried.conflict;
    const commit = footing.builtOn.find((each) => each.key === culprit)?.commit ?? offer.commit;
    await job.record((now) => conflicted(now, { key: culprit, commit, files }));
    return;
  }
  const bundles = await bundlesOf(bench.repository, [
    { commit: laid.commit, on: footing.onto },
    { commit: carried.commit, on: laid.commit },
  ]);
  await bench.recordWith(bundles, () => [
    event("attempt.carried", { issue: key, footing, base: laid.commit, commit: carried.commit }),
  ]);
}
