import { MillwrightError } from "@/server/core/errors";
import { reviewsOf } from "@/server/core/evidence/issue-evidence";
import { readBlob } from "@/server/platform/log/blobs";
import { readRun } from "@/server/runs/read-run";

/** Only one that a review of this run names, so that no other run's can be read by its hash. */
export async function readReviewScreenshot(options: {
  runId: string;
  blob: string;
}): Promise<{ base64: string; mediaType: string }> {
  const named = reviewsOf(await readRun(options.runId))
    .flatMap(({ verdicts }) => verdicts.flatMap(({ look }) => look?.screenshots ?? []))
    .find(({ blob }) => blob === options.blob);
  const bytes = named && (await readBlob(named.blob));
  if (!named || !bytes) throw new MillwrightError("not-found", "The evidence of this run has no such screenshot.");
  return { base64: bytes.toString("base64"), mediaType: named.mediaType };
}
