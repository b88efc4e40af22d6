import { type ChatUpdate, contentOf, type Entry, standingOf } from "@/server/core/chat/transcript";
import type { LoggedRunEvent } from "@/server/core/run/events";
import { replay } from "@/server/core/run/evolve";
import { must } from "@/server/core/run/lookup";
import type { Run } from "@/server/core/run/state";
import { eventPages } from "@/server/platform/log/read-events";
import { runStream } from "@/server/platform/log/streams";
import { type LiveText, watchLive, watchStream } from "@/server/platform/log/watch";
import { wakeUp } from "@/server/views/wake-up";

/** The whole conversation so far, and then what happens in it. */
export async function* streamChat(chatId: string, signal: AbortSignal | undefined): AsyncGenerator<ChatUpdate> {
  const stream = runStream(chatId);
  const { wake, woken } = wakeUp(signal);
  const unsent: LiveText[] = [];
  const stops: (() => unknown)[] = [];
  let run: Run | null = null;
  let after = 0;
  let index = 0;
  try {
    stops.push(await watchStream(stream, wake));
    stops.push(await watchLive(chatId, (live) => unsent.push(live) && wake()));
    do {
      // Taken before the log is read, which is then sure to hold the calls that they belong to.
      const texts = unsent.splice(0);
      const entries: Entry[] = [];
      for await (const page of eventPages({ stream, after })) {
        for (const event of page as LoggedRunEvent[]) {
          run = replay(run, [event]);
          after = event.seq;
          entries.push(...contentOf(event, run).map((content) => ({ ...content, index: index++ })));
        }
      }
      const standing = standingOf(must(run, "first event"));
      const text = texts.map((live) => (live.gate === standing.busy?.call ? live.text : "")).join("");
      yield { entries, standing, text };
    } while (await woken());
  } finally {
    await Promise.all(stops.map((stop) => stop()));
  }
}
