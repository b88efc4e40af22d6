import { endsInsideCredential } from "@/server/core/credentials";
import { redactText } from "@/server/platform/log/redact";
import { type LiveText, MAX_LIVE_CHARACTERS, sendLive } from "@/server/platform/log/watch";
import { logger } from "@/server/platform/logger";
import { knownSecrets } from "@/server/platform/secrets/known-secrets";

const FLUSH_MS = 50;
/** More than this between two flushes is a flood, of which a viewer needs only the end. */
const MAX_PENDING = 12_000;
/** Chinese and Japanese have no spaces, so their punctuation ends a word too. */
const WORD_END = /[ \n\u3000、。，．！？：；」』）】》]/g;

/** How much of `text` can be redacted and shown without what follows: whole words, which end inside no secret. */
function settledLength(text: string, secrets: string[]): number {
  const words = text.slice(0, wordEnds(text).at(-1) ?? 0);
  const splits = (secret: string): boolean =>
    wordEnds(secret).some((end) => end < secret.length && words.endsWith(secret.slice(0, end)));
  return endsInsideCredential(words) || secrets.some(splits) ? 0 : words.length;
}

function wordEnds(text: string): number[] {
  return Array.from(text.matchAll(WORD_END), ({ index }) => index + 1);
}

/** Batches one job's output for viewers. */
export function liveText({ runId, work }: { runId: string; work: string }): {
  add(gate: string | null, text: string): void;
  end(): Promise<void>;
} {
  const pending = new Map<string | null, string>();
  let timer: NodeJS.Timeout | undefined;
  let sent: Promise<void> = Promise.resolve();

  async function send(all: boolean): Promise<void> {
    const secrets = await knownSecrets();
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
    sent = sent.then(() => send(all)).catch((err) => logger.debug({ err }, "Live output was not sent"));
    return sent;
  }

  return {
    add(gate, text) {
      const held = (pending.get(gate) ?? "") + text;
      pending.set(gate, held.length > MAX_PENDING ? held.slice(-MAX_PENDING).replace(/^\S*/, "\n…") : held);
      timer ??= setTimeout(flush, FLUSH_MS, false);
    },
    end: () => (pending.size > 0 ? flush(true) : sent),
  };
}
