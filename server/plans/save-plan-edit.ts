import { projectLibrary } from "@/server/agents/project-library";
import { unknownNames } from "@/server/core/library/unknown-names";
import { editPlan, type PlanEdit } from "@/server/core/run/plan/acts";
import type { PlanDraft } from "@/server/core/run/plan/contract";
import { refuse } from "@/server/core/run/refuse";
import { findSecrets } from "@/server/core/secrets/find-secrets";
import { EDITABLE_KEYS } from "@/server/core/settings/settings-change";
import { loadRun } from "@/server/platform/log/load-run";
import { readKnownSecrets } from "@/server/platform/secrets/known-secrets";
import { actOnRun } from "@/server/runs/act-on-run";

/** Lists show an issue's key unredacted, and sandboxes run commands as written, so neither may hold a credential. */
async function refuseCredentials(draft: PlanDraft): Promise<void> {
  const exposed = JSON.stringify([draft.issues.map(({ key }) => key), EDITABLE_KEYS.map((key) => draft[key])]);
  if (findSecrets(exposed, (await readKnownSecrets()).unprinted, { pieces: false }).length > 0)
    refuse("An issue's key or a setting holds one of the instance's credentials. Remove it.", "invalid");
}

/** Like the planner's version, a person's may name only specialists and articles that the project has. */
export async function savePlanEdit({ runId, ...edit }: PlanEdit & { runId: string }): Promise<void> {
  await refuseCredentials(edit.draft);
  const library = await projectLibrary((await loadRun(runId)).projectId);
  await actOnRun(runId, (run) => {
    const problems = unknownNames(edit.draft, library, run);
    if (problems.length > 0) refuse(problems.join(" "), "invalid");
    return editPlan(run, edit);
  });
}
