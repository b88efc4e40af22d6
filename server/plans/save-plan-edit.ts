import { projectLibrary } from "@/server/agents/project-library";
import { editPlan, type PlanEdit } from "@/server/core/acts/plan-acts";
import { MillwrightError } from "@/server/core/errors";
import { unknownNames } from "@/server/core/library/unknown-names";
import { loadRun } from "@/server/platform/log/load-run";
import { actOnRun } from "@/server/runs/act-on-run";

/** As the planner's, a person's version may name only specialists and articles that the project has. */
export async function savePlanEdit({ runId, ...edit }: PlanEdit & { runId: string }): Promise<void> {
  const library = await projectLibrary((await loadRun(runId)).projectId);
  await actOnRun(runId, (run) => {
    const problems = unknownNames(edit.draft, library, run);
    if (problems.length > 0) throw new MillwrightError("invalid", problems.join(" "));
    return editPlan(run, edit);
  });
}
