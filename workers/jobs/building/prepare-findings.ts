import type { RunEvent } from "@/server/core/run/events";
import { anchorDefects } from "@/server/core/run/findings/anchors";
import { raiseFindings } from "@/server/core/run/findings/decide-findings";
import type { ReportedDefect } from "@/server/core/run/findings/defect";
import type { Finding } from "@/server/core/run/findings/state";
import type { Run } from "@/server/core/run/state";
import { readModelSettings } from "@/server/models/model-settings";
import type { JobContext } from "@/workers/jobs/context/job-context";

/** The texts of the files that these point at. */
export async function readNamedFiles(
  { repository }: JobContext,
  commit: string,
  defects: readonly { file?: string }[],
): Promise<Map<string, string>> {
  const paths = defects.flatMap(({ file }) => (file && !/[\n\0]/.test(file) ? [file] : []));
  if (paths.length === 0) return new Map();
  return new Map(Array.from(await repository.readFiles(commit, paths), ([path, bytes]) => [path, bytes.toString()]));
}

/** Reads the code that the defects point at, and gives the function that raises them against the latest state. */
export async function prepareFindings(
  context: JobContext,
  origin: Pick<Finding, "source" | "raisedOn" | "commit">,
  defects: readonly ReportedDefect[],
): Promise<(run: Run) => RunEvent[]> {
  if (defects.length === 0) return () => [];
  const [texts, { judges }] = await Promise.all([readNamedFiles(context, origin.commit, defects), readModelSettings()]);
  return (run) => {
    const anchored = anchorDefects({ run, raisedOn: origin.raisedOn, defects, texts });
    return raiseFindings(run, { ...origin, judges, defects: anchored });
  };
}
