import { lineInPatch } from "@/server/core/run/findings/anchors";
import { readRun } from "@/server/runs/read-run";
import { readFilePatch } from "./read-run-diff";

/** For each finding on a line, where its code stands in a diff, as later changes may have moved it. */
export async function readFindingLines(range: {
  runId: string;
  from: string;
  to: string;
}): Promise<Record<string, number | null>> {
  const lines: Record<string, number | null> = {};
  for (const finding of Object.values((await readRun(range.runId)).findings)) {
    if (!finding.file || !finding.line || !finding.anchor) continue;
    // A file that the diff does not show has no lines to stand on.
    const patch = await readFilePatch({ ...range, path: finding.file }).catch(() => "");
    lines[finding.id] = lineInPatch(finding, patch);
  }
  return lines;
}
