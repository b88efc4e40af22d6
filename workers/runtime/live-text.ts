import PQueue from "p-queue";
import { redactText, settledLength } from "@/server/core/secrets/redact-text";
import { redactorOf } from "@/server/platform/log/redact";
import { runStream } from "@/server/platform/log/streams";
import { type LiveText, MAX_LIVE_CHARACTERS, sendLive } from "@/server/platform/log/watch";
import { logger } from "@/server/platform/logger";

const FLUSH_MS = 50;
/** More than this between two flushes is a flood, of which a viewer needs only the end. */
const MAX_PENDING = 12_000;

/** Batches one job's output for viewers. */
export function liveText(options: { runId: string; work: string }): {
  add(gate: string | null, text: string): void;
  end(): Promise<void>;
} {
  const { runId, work } = options;
  const pending = new Map<string | null, string>();
  let timer: NodeJS.Timeout | undefined;
  const sending = new PQueue({ concurrency: 1 });

  async function send(all: boolean): Promise<void> {
    const { secrets } = await redactorOf(runStream(runId));
    const texts: LiveText[] = [];
    for (const [gate, held] of pending) {
      const whole = all ? held.length : settledLength(held, secrets);
      pending.set(gate, held.slice(whole));
      const text = redactText(held.slice(0, whole), secrets);
      for (let start = 0; start < text.length; start += MAX_LIVE_CHARACTERS) {
        texts.push({ work, gate, text: text.slice(start, start + MAX_LIVE_CHARACTERS) });
      }
    }
    if (texts.length > 0) await sendLive(runId, texts);
  }

  function flush(all: boolean): Promise<void> {
    clearTimeout(timer);
    timer = undefined;
    return sending.add(() => send(all)).catch((err) => logger.debug({ err }, "Live output was not sent"));
  }

  return {
    add(gate, text) {
      const held = (pending.get(gate) ?? "") + text;
      pending.set(gate, held.length > MAX_PENDING ? held.slice(-MAX_PENDING).replace(/^\S*/, "\n…") : held);
      timer ??= setTimeout(flush, FLUSH_MS, false);
    },
    end: () => (pending.size > 0 ? flush(true) : sending.onIdle()),
  };
}
