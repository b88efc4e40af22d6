import { cancelJob, watchLive } from "@/server/platform/log/watch";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import type { JobResult } from "@/server/platform/queue/jobs";
import { wakeUp } from "@/server/views/wake-up";

const TIME_LIMIT_MS = 2 * 3_600_000;
/** For a reader that cannot keep up. */
const MAX_UNSENT = 1_000_000;

type CheckNews =
  { type: "started" } | { type: "output"; text: string } | ({ type: "verdict" } & JobResult<"check-project">);

/** Has a worker do `millwright check`, for as long as somebody reads. Nothing of it is stored. */
export async function* followCheck(projectId: string, signal: AbortSignal | undefined): AsyncGenerator<CheckNews> {
  const checkId = newId();
  const { wake, woken } = wakeUp(signal);
  let unsent = "";
  let ended = false;
  const unwatch = await watchLive(checkId, ({ text }) => {
    unsent = (unsent + text).slice(-MAX_UNSENT);
    wake();
  });
  try {
    yield { type: "started" };
    const verdict = awaitJob("check-project", { projectId, checkId }, { id: checkId, timeLimitMs: TIME_LIMIT_MS });
    void Promise.allSettled([verdict]).then(() => {
      ended = true;
      wake();
    });
    while (await woken()) {
      const [text, last] = [unsent, ended];
      unsent = "";
      if (text) yield { type: "output", text };
      if (!last) continue;
      yield { type: "verdict", ...(await verdict) };
      return;
    }
  } finally {
    unwatch();
    await cancelJob(checkId);
  }
}
