import { LRUCache } from "lru-cache";
import { issuesInOrder, must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { projectRepository } from "./project-repository";

/** What making a checkout costs besides its files, counted in files. */
const START_COST = 600;

const underlays = new LRUCache<string, { commit: string; changes: number }>({ max: 256 });

/**
 * The commit whose checkout the run's workspaces are laid over. Each must write all that has changed since, and both
 * their number and that grow with the run, so it moves to the integration head once they have cost a whole checkout.
 */
export async function underlayOf(run: Run): Promise<string> {
  const { base } = must(run.survey, "survey");
  const last = underlays.get(run.id) ?? { commit: base, changes: 0 };
  const changes = issuesInOrder(run)
    .flatMap(({ attempts }) => attempts)
    .reduce((sum, { merged, submission }) => sum + ((merged && submission?.files.length) || 0), 0);
  const cost = (changes - last.changes) ** 2 - START_COST;
  if (cost < 0 || !run.integration) return last.commit;
  const { head } = run.integration;
  const repository = await projectRepository(run.projectId, [base, head]);
  if (cost < (await repository.listFiles(base)).length) return last.commit;
  underlays.set(run.id, { commit: head, changes });
  return head;
}
