import { catalogue } from "./jobs/catalogue";
import type { Duty } from "./runtime/route-job";
import { type RunningWorker, runWorker } from "./runtime/run-worker";

export function startWorker(duty: Duty = "command"): Promise<RunningWorker> {
  return runWorker(catalogue, duty);
}
