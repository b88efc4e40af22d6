import type { Run } from "@/server/core/run/state";
import { isRunId } from "./deciders";
import { foldOwner, noSuchRun } from "./load-owner";

/** The run, and the number of the last event in it. */
export async function foldRun(runId: string): Promise<{ run: Run; seq: number }> {
  if (!isRunId(runId)) throw noSuchRun(runId);
  const { state, seq } = await foldOwner(runId);
  return { run: state as Run, seq };
}

/** A run as its log has it now, with no marks for secrets. It is for deciding by; `readRun` is for showing. */
export async function loadRun(runId: string): Promise<Run> {
  return (await foldRun(runId)).run;
}
