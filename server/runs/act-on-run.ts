import { MillwrightError } from "@/server/core/errors";
import { changeRun, type Decide } from "@/server/platform/log/change-run";

/** A person's act, decided on the run as it is under its lock, so that of two people at once the second is told. */
export async function actOnRun(runId: string, decide: Decide): Promise<void> {
  await changeRun({
    runId,
    decide(run, transaction) {
      if (run.ended) throw new MillwrightError("conflict", `The run has been ${run.ended.how}.`);
      return decide(run, transaction);
    },
  });
}
