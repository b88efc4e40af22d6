import { MillwrightError } from "@/server/core/errors";
import type { ErrandAnswer, ErrandName, ErrandPayload, ErrandResult } from "./errands";
import { liveWorkers } from "./leases";
import { queue, queueEvents } from "./queues";

/** Long enough for a first clone of a large repository. */
const TIME_LIMIT_MS = 10 * 60_000;
const KEPT = { age: 60, count: 200 };

/** Has a worker do something, as the web app calls no model and runs no git. */
export async function runErrand<Name extends ErrandName>(
  name: Name,
  payload: ErrandPayload<Name>,
  timeLimitMs = TIME_LIMIT_MS,
): Promise<ErrandResult<Name>> {
  if ((await liveWorkers()) === 0) {
    throw new MillwrightError(
      "unavailable",
      "No worker is running. Start one with `millwright worker`, and try again.",
    );
  }
  const events = queueEvents("errands");
  await events.waitUntilReady();
  const job = await queue("errands").add(name, payload, { removeOnComplete: KEPT, removeOnFail: KEPT });
  const answer = (await job.waitUntilFinished(events, timeLimitMs)) as ErrandAnswer;
  if ("code" in answer) throw new MillwrightError(answer.code, answer.message);
  return answer.result as ErrandResult<Name>;
}
