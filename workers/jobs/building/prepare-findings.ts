import type { RunEvent } from "@/server/core/run/events";
import { anchorDefects } from "@/server/core/run/findings/anchors";
import { raiseFindings } from "@/server/core/run/findings/decide-findings";
import type { ReportedDefect } from "@/server/core/run/findings/defect";
import type { Finding } from "@/server/core/run/findings/state";
import type { Run } from "@/server/core/run/state";
import { readModelSettings } from "@/server/models/model-settings";
import type { JobContext } from "@/workers/jobs/context/job-context";

/** Reads the code that the defects point at, and gives the function that raises them against the latest state. */
export async function prepareFindings(
  context: JobContext,
  origin: Pick<Finding, "source" | "raisedOn" | "commit">,
  defects: readonly ReportedDefect[],
): Promise<(run: Run) => RunEvent[]> {
  if (defects.length === 0) return () => [];
  const paths = defects.flatMap(({ file }) => (file && !/[\n\0]/.test(file) ? [file] : []));
  const [files, { judges }] = await Promise.all([
    context.repository.readFiles(origin.commit, paths),
    readModelSettings(),
  ]);
  const texts = new Map(Array.from(files, ([path, bytes]) => [path, bytes.toString()]));
  return (run) => {
    const anchored = anchorDefects({ run, raisedOn: origin.raisedOn, defects, texts });
    return raiseFindings(run, { ...origin, judges, defects: anchored });
  };
}
