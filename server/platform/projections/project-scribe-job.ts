import type { ScribeEvent, ScribeJob } from "@/server/core/scribe/scribe-job";
import { put, type RowWrite } from "../log/write-rows";
import { type OwnerChange, projectWork } from "./project-work";

export function projectScribeJob(change: OwnerChange<ScribeJob, ScribeEvent>): RowWrite[] {
  const { before, after } = change;
  const { id, runId, projectId, topic, outcome, sentAt } = after;
  const [ended, problem] = [outcome !== null, outcome?.problem ?? null];
  return [
    put("ScribeJob", before === after ? [] : [{ id, runId, projectId, topic, ended, problem, at: new Date(sentAt) }]),
    // Its calls count towards the run that it reads.
    ...projectWork(change, { bookedTo: runId, describe: () => ({ role: "scribe", thread: "scribe" }) }),
  ];
}
