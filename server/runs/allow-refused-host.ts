import { allowHost } from "@/server/core/run/inbox/allow-host";
import { refuse } from "@/server/core/run/refuse";
import type { Actor } from "@/server/core/team/actor";
import { loadRun } from "@/server/platform/log/load-run";
import { updateProject } from "@/server/projects/update-project";
import { actOnRun } from "./act-on-run";

/** Adds a host that the run was refused to its project's, and tries again what had stopped. */
export async function allowRefusedHost({
  runId,
  ...given
}: {
  runId: string;
  host: string;
  issue?: string | null;
  by: Actor;
}): Promise<void> {
  const run = await loadRun(runId);
  // What would be refused is refused before the project changes.
  if (run.ended) refuse(`The run has been ${run.ended.how}.`);
  allowHost(run, given);
  await updateProject({
    actor: given.by,
    projectId: run.projectId,
    shown: { settings: { allowedHosts: [] } },
    settings: { allowedHosts: [given.host] },
  });
  await actOnRun(runId, (now) => allowHost(now, given));
}
