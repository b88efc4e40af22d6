import { LRUCache } from "lru-cache";
import { issuesInOrder, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { projectRepository } from "./project-repository";

/** What making a checkout costs besides its files, counted in files. */
const START_COST = 500;

interface Underlay {
  commit: string;
  /** How many changes of files had merged by then. */
  changes: number;
  /** The files that jobs have written over it since. */
  written: number;
  /** What a new one would cost, once that has been counted. */
  cost?: number;
}

const underlays = new LRUCache<string, Underlay>({ max: 256 });

/**
 * The commit whose checkout a job's workspaces are laid over. Each must write all that has changed since, which grows
 * with the run, so it moves to the integration head once that has cost as much as a new checkout.
 */
export async function underlayFor(run: Run): Promise<string> {
  const { base } = must(run.survey, "survey");
  const changes = issuesInOrder(run)
    .flatMap(({ attempts }) => attempts)
    .reduce((sum, { merged, submission }) => sum + ((merged && submission?.files.length) || 0), 0);
  // A rewrite gives the run another base, and the old checkout may hold what was removed.
  const key = `${run.id} ${base}`;
  const underlay = underlays.get(key) ?? { commit: base, changes: 0, written: 0 };
  underlays.set(key, underlay);
  underlay.written += Math.max(0, changes - underlay.changes);
  if (underlay.written > START_COST && run.integration) {
    underlay.cost ??= START_COST + (await (await projectRepository(run.projectId, [base])).listFiles(base)).length;
    if (underlay.written > underlay.cost)
      Object.assign(underlay, { commit: run.integration.head, changes, written: 0 });
  }
  return underlay.commit;
}
