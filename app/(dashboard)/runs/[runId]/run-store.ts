import type { LiveRun, RunUpdate } from "@/server/views/live-run";
import type { RunMessage } from "@/server/views/stream-run";

/** Of text that is still being written, a tab keeps only the end. */
const MAX_TEXT = 48_000;
const NO_TEXTS = {};

/** A step's unfinished text by gate; an agent's is under "". */
type Texts = Record<string, string>;

/** What the stream has told this tab. It keeps no turns: a conversation that is open takes its own. */
export class RunStore {
  run: LiveRun | null = null;
  private readonly texts = new Map<string, Texts>();
  private readonly listeners = new Set<(update: RunUpdate | null) => void>();

  readonly subscribe = (listener: (update: RunUpdate | null) => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  textsOf(stepId: string): Texts {
    return this.texts.get(stepId) ?? NO_TEXTS;
  }

  receive(message: RunMessage): void {
    if ("update" in message) this.update(message.update);
    else {
      for (const { work, gate, text } of message.texts) {
        const texts = this.textsOf(work);
        this.texts.set(work, { ...texts, [gate ?? ""]: ((texts[gate ?? ""] ?? "") + text).slice(-MAX_TEXT) });
      }
    }
    for (const listener of this.listeners) listener("update" in message ? message.update : null);
  }

  private update({ seq, changes, turns }: RunUpdate): void {
    const before = this.run;
    const head = changes?.head ?? before?.head;
    if (!head) return;
    const issues = { ...before?.issues, ...changes?.issues };
    const steps = { ...before?.steps, ...changes?.steps };
    this.run = changes || !before ? { seq, head, issues, steps } : { ...before, seq };
    const answered = new Set(
      turns
        .filter(({ parts }) => parts[0]?.type !== "result" && parts[0]?.type !== "prompt")
        .map(({ thread }) => thread),
    );
    const writing = new Set(
      Object.values(steps).flatMap(({ id, thread, endedAt }) =>
        endedAt === null && !answered.has(thread ?? "") ? id : [],
      ),
    );
    for (const id of this.texts.keys()) if (!writing.has(id)) this.texts.delete(id);
  }
}
