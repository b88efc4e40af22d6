import type { Defect } from "@/server/core/finding";
import { lostChanges } from "@/server/core/lockfiles/merge-lockfile";
import { isLockfile } from "@/server/core/manifests";
import { issueAt, lastAttempt, must } from "@/server/core/run/lookup";
import type { Sides } from "@/workers/git/repository";
import type { Bench } from "./bench";
import { restore, rewritesOf } from "./project-repository";
import { readLockfile, readSides } from "./settle-lockfiles";

async function restoredContent(bench: Bench, onto: string, commit: string): Promise<Defect[]> {
  const rewrites = await rewritesOf(bench);
  if (rewrites.length === 0) return [];
  return [...(await bench.repository.findRestored({ rewrites, onto, commit })).keys()].map((file) => ({
    severity: "S2",
    rule: "restores-removed",
    file,
    summary: `${file} brings back content that its owners removed from the default branch's history.`,
    detail: "Make the change without that content, or call give_up and say why it is needed.",
  }));
}

/** The coder decides on a package that both sides changed, and on whether a removed one is needed again. */
async function undoneVersions({ repository, job }: Bench, sides: Sides, commit: string): Promise<Defect[]> {
  for (const each of Object.values(sides)) await restore(repository, job.run.projectId, each);
  const changed = await Promise.all(
    [sides.standing, sides.incoming].map((side) => repository.changes(sides.base, side)),
  );
  const defects: Defect[] = [];
  for (const file of new Set(changed.flatMap((changes) => changes.map(({ path }) => path).filter(isLockfile)))) {
    const texts = await readSides(repository, sides, file);
    if (texts.standing === "" || texts.incoming === "") continue;
    const lost = lostChanges(texts, await readLockfile(repository, commit, file)) ?? [];
    const ids = lost.filter(({ kind, contested }) => kind !== "removed" && !contested).map(({ id }) => id);
    if (ids.length === 0) continue;
    const summary = `${file} lacks versions that one side of the merge chose: ${ids.slice(0, 20).join(", ")}.`;
    defects.push({ severity: "S2", rule: "undone-lockfile", file, summary, detail: "Lock those versions again." });
  }
  return defects;
}

/** Where a submission brings back what a rewrite removed, or settles a merge by undoing one side's locked versions. */
export async function findUndone(bench: Bench, key: string, commit: string): Promise<Defect[]> {
  const run = bench.job.latest();
  const issue = issueAt(run, key);
  const { prepared, footing } = lastAttempt(issue);
  const defects = await restoredContent(bench, must(prepared, "base").base, commit);
  if (!issue.upstream) return defects;
  const { base, head } = run.workToCarry ?? {
    base: must(run.integration, "integration branch").base,
    head: footing.onto,
  };
  return [...defects, ...(await undoneVersions(bench, { base, standing: issue.upstream, incoming: head }, commit))];
}
