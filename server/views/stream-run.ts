import { type TrackedEnvelope, tracked } from "@trpc/server";
import { untilClosed } from "@/server/platform/db/close-database";
import { runStream } from "@/server/platform/log/streams";
import { type Watch, whenWoken } from "@/server/platform/log/wait-for";
import { type LiveText, watchLive, watchStream } from "@/server/platform/log/watch";
import type { RunUpdate } from "./live-run";
import { type FeedCursor, RunFeed } from "./run-feed";

/** Of each step's unsent text, a slow viewer gets only the end. */
const MAX_UNSENT = 16_000;

export type RunMessage = { update: RunUpdate } | { texts: LiveText[] };

/** What happens in a run after the event `after`. Each message's id is where a new connection carries on. */
export async function* streamRun(options: {
  runId: string;
  after: number;
  signal: AbortSignal | undefined;
}): AsyncGenerator<TrackedEnvelope<RunMessage>> {
  const { runId, after, signal } = options;
  const feeds = untilClosed("run-feeds", () => new Map<string, RunFeed>());
  const feed = feeds.get(runId) ?? new RunFeed(runId);
  feeds.set(runId, feed);
  feed.viewers += 1;
  const unsent = new Map<string, LiveText>();
  const watchLog: Watch = (wake) =>
    watchStream(runStream(runId), () => {
      feed.forget();
      wake();
    });
  const watchText: Watch = (wake) =>
    watchLive(runId, ({ work, gate, text }) => {
      const key = `${work} ${gate}`;
      unsent.set(key, { work, gate, text: ((unsent.get(key)?.text ?? "") + text).slice(-MAX_UNSENT) });
      wake();
    });
  let cursor: FeedCursor = { seq: after, state: null };
  try {
    for await (const _ of whenWoken(signal, watchLog, watchText)) {
      // The log may have grown before this viewer began to watch.
      if (!cursor.state) feed.forget();
      const texts = [...unsent.values()];
      unsent.clear();
      if (texts.length > 0) yield tracked(String(cursor.seq), { texts });
      const advance = await feed.advance(cursor);
      if (!advance) continue;
      cursor = advance.cursor;
      yield tracked(String(cursor.seq), { update: advance.update });
    }
  } finally {
    feed.viewers -= 1;
    if (feed.viewers === 0) feeds.delete(runId);
  }
}
