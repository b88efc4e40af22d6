import { type Watch, whenWoken } from "@/server/platform/log/wait-for";
import { cancelJob, watchLive } from "@/server/platform/log/watch";
import { newId } from "@/server/platform/new-id";
import { awaitJob } from "@/server/platform/queue/await-job";
import type { JobResult } from "@/server/platform/queue/jobs";

const TIME_LIMIT_MS = 2 * 3_600_000;
/** For a reader that cannot keep up. */
const MAX_UNSENT = 1_000_000;

type CheckNews =
  { type: "started" } | { type: "output"; text: string } | ({ type: "verdict" } & JobResult<"check-project">);

/** Has a worker do `millwright check`, for as long as somebody reads. Nothing of it is stored. */
export async function* followCheck(projectId: string, signal: AbortSignal | undefined): AsyncGenerator<CheckNews> {
  const checkId = newId();
  let unsent = "";
  let settled: Promise<JobResult<"check-project">> | undefined;
  const watchOutput: Watch = (wake) =>
    watchLive(checkId, ({ text }) => {
      unsent = (unsent + text).slice(-MAX_UNSENT);
      wake();
    });
  const runCheck: Watch = async (wake) => {
    const job = awaitJob("check-project", { projectId, checkId }, { id: checkId, timeLimitMs: TIME_LIMIT_MS });
    void Promise.allSettled([job]).then(() => {
      settled = job;
      wake();
    });
    return () => cancelJob(checkId);
  };
  yield { type: "started" };
  for await (const _ of whenWoken(signal, watchOutput, runCheck)) {
    const [text, verdict] = [unsent, settled];
    unsent = "";
    if (text) yield { type: "output", text };
    if (!verdict) continue;
    yield { type: "verdict", ...(await verdict) };
    return;
  }
}
