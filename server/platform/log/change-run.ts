import { event, type RunEvent, type RunEventData } from "@/server/core/run/events";
import type { Run } from "@/server/core/run/state";
import { changeOwner, type DecideOn, startOwner } from "./change-owner";
import { isRunId } from "./deciders";
import { noSuchRun } from "./load-owner";

export type Decide = DecideOn<Run, RunEvent>;

export async function changeRun({ runId, decide }: { runId: string; decide: Decide }): Promise<Run> {
  if (!isRunId(runId)) throw noSuchRun(runId);
  return changeOwner({ id: runId, decide });
}

export function startRun(filed: RunEventData["run.filed"], following: RunEvent[]): Promise<void> {
  return startOwner(filed, [event("run.filed", filed), ...following]);
}
