import { mediaTypeOf, type Turn } from "@/server/core/agents/turn";
import type { CodeReview } from "@/server/core/run/findings/defect";
import { lookAt, namesScreenshots, screenshotsIn } from "@/server/core/run/reviews/looks";
import type { Criterion, Look } from "@/server/core/run/reviews/state";
import { putBlob } from "@/server/platform/log/blobs";
import type { JobContext } from "@/workers/jobs/context/job-context";

/** How each criterion was looked at. Named screenshots are stored as blobs, so that they outlast the conversation. */
export async function keepLooks(
  { repository }: JobContext,
  facts: {
    review: CodeReview;
    commit: string;
    criteria: Criterion[];
    readTurns(): Promise<Turn[]>;
    changesPage(issue: string): boolean;
  },
): Promise<(Look | undefined)[]> {
  const { review, commit, criteria } = facts;
  const taken = namesScreenshots(review) ? screenshotsIn(await facts.readTurns(), commit) : [];
  const issues = criteria.map(({ issue }) => issue);
  const looks = issues.map((issue, index) =>
    lookAt(index + 1, { review, taken, issues, changesPage: facts.changesPage(issue) }),
  );
  if (!looks.some(Boolean)) return [];
  const tree = await repository.treeOf(commit);
  return Promise.all(
    looks.map(async (look) => {
      if (!look) return undefined;
      const stored = look.screenshots.map(async (image) => ({
        name: image.name,
        mediaType: mediaTypeOf(image),
        blob: await putBlob(Buffer.from(image.base64, "base64")),
      }));
      return { how: look.how, screenshots: await Promise.all(stored), tree };
    }),
  );
}
