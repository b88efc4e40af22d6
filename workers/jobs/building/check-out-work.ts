import { z } from "zod";
import { mergeOrMark } from "@/server/core/ecosystems/merge-lockfile";
import { event, type RunEvent } from "@/server/core/run/events";
import type { Issue } from "@/server/core/run/issues/state";
import { issueAt, must } from "@/server/core/run/lookup";
import { refuse } from "@/server/core/run/refuse";
import { upstreamCommits } from "@/server/core/run/shipping/upstream";
import type { Run } from "@/server/core/run/state";
import { changeRun } from "@/server/platform/log/change-run";
import { loadRun } from "@/server/platform/log/load-run";
import type { Repository } from "@/workers/git/repository";
import { projectRepository } from "@/workers/jobs/context/project-repository";
import { runObstacle } from "@/workers/jobs/context/reach-project";
import { noteUpstreamChange } from "@/workers/jobs/shipping/look-upstream";
import { readMerge } from "@/workers/jobs/shipping/settle-lockfiles";
import { defineJob } from "@/workers/runtime/define-job";

type UnmergedWork = NonNullable<Issue["kept"]>;

/** The work, and what it was built on since `fork`, on a history that was rewritten from `fork` to `tip`. */
async function carryWork(
  repository: Repository,
  { work, key, fork, tip, at }: { work: UnmergedWork; key: string; fork: string; tip: string; at: number },
): Promise<UnmergedWork> {
  async function apply(onto: string, change: UnmergedWork, message: string): Promise<string> {
    const changes = [{ ...change, key, message }];
    const { commit, conflict, lockfiles } = await repository.compose({ onto, at, changes });
    const rewrites = [{ base: fork, commit: tip }];
    const files = await repository.findRestored({ rewrites, onto, commit, conflicts: conflict?.files });
    if (lockfiles)
      for (const path of lockfiles.paths) {
        const { sides, merged } = await readMerge(repository, lockfiles, { commit, path });
        files.set(path, Buffer.from(mergeOrMark(sides, merged, onto)));
      }
    return repository.amend(commit, files);
  }
  const base = await apply(tip, { base: fork, commit: work.base }, `What ${key} is built on\n`);
  return { base, commit: await apply(base, work, `${key}, carried over\n`) };
}

/**
 * An issue's unmerged work as a git bundle, in base64. Work on history that the default branch has lost is carried
 * over first, since the person will push what they check out.
 */
export const checkOutWork = defineJob({
  payload: z.object({ runId: z.string(), issue: z.string() }),
  obstacle: runObstacle,
  async run({ runId, issue: key }): Promise<{ commit: string; bundle: string }> {
    const seen = await loadRun(runId);
    const keptBy = (run: Run): UnmergedWork => issueAt(run, key).kept ?? refuse(`${key} has no unmerged work.`);
    const repository = await projectRepository(seen.projectId, [keptBy(seen).commit]);
    await noteUpstreamChange(repository, seen, (decide) => changeRun({ runId, decide }));
    const run = await loadRun(runId);
    let work = keptBy(run);
    const { commit: tip } = await repository.follow(must(run.survey, "survey").defaultBranch, run.filedAt);
    const known = [...(run.rewrites ?? []).map(({ base }) => base), ...upstreamCommits(run)];
    await repository.restore(work.commit, ...known);
    const fork = must(await repository.forkPoint(work.commit, known), "base of this work");
    let from = fork;
    if (tip && !(await repository.isAncestor(fork, tip))) {
      const before = work.commit;
      work = await carryWork(repository, { work, key, fork, tip, at: run.updatedAt });
      from = tip;
      const carried = event("issue.work-carried", { issue: key, ...work });
      const decide = (now: Run): RunEvent[] => (issueAt(now, key).kept?.commit === before ? [carried] : []);
      await changeRun({ runId, decide: await repository.storing([tip, work.base, work.commit], decide) });
    }
    return { commit: work.commit, bundle: (await repository.bundle(work.commit, [from])).bytes.toString("base64") };
  },
});
