import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { readEvents } from "@/server/platform/log/read-events";
import { runStream } from "@/server/platform/log/streams";
import type { LiveRun, RunUpdate } from "./live-run";
import { previewTurn } from "./preview-turn";
import { lastSeq, readLiveRun } from "./read-live-run";

/** A viewer who is further behind than this jumps to the end. */
const MAX_BEHIND = 1_000;
const MAX_REST_MS = 500;

/** What a viewer has been sent. `state` is null until its connection has carried one. */
export interface FeedCursor {
  seq: number;
  state: LiveRun | null;
}

interface Advance {
  update: RunUpdate;
  cursor: FeedCursor;
}

/** What has been read since the log last grew. */
interface Reads {
  seq?: Promise<number>;
  latest?: Promise<FeedCursor & { state: LiveRun }>;
  advances: Map<FeedCursor | number, Promise<Advance>>;
}

function changed<Entry>(before: Record<string, Entry> | undefined, now: Record<string, Entry>): Record<string, Entry> {
  return Object.fromEntries(Object.entries(now).filter(([key, entry]) => !isDeepStrictEqual(before?.[key], entry)));
}

function changesBetween(before: LiveRun | null, { head, issues, steps }: LiveRun): RunUpdate["changes"] {
  return {
    head: isDeepStrictEqual(before?.head, head) ? null : head,
    issues: changed(before?.issues, issues),
    steps: changed(before?.steps, steps),
  };
}

/** Shares reads among a run's viewers: those at the same cursor get the same update, read once. */
export class RunFeed {
  viewers = 0;
  private reads: Reads = { advances: new Map() };
  private rested: Promise<void> = Promise.resolve();

  constructor(private readonly runId: string) {}

  /** For when the log has grown. */
  forget(): void {
    this.reads = { advances: new Map() };
  }

  /** Null where the viewer has all that there is. */
  async advance(cursor: FeedCursor): Promise<Advance | null> {
    await this.rested;
    const { reads } = this;
    try {
      reads.seq ??= lastSeq(this.runId);
      const seq = await reads.seq;
      if (cursor.state && seq <= cursor.seq) return null;
      const key = cursor.state ? cursor : cursor.seq;
      const advance = reads.advances.get(key) ?? this.read(cursor, seq, reads);
      reads.advances.set(key, advance);
      return await advance;
    } catch (error) {
      this.forget();
      throw error;
    }
  }

  private async read(cursor: FeedCursor, seq: number, reads: Reads): Promise<Advance> {
    const after = cursor.seq;
    const behind = seq - after;
    const skipped = behind > MAX_BEHIND || behind < 0;
    const events =
      skipped || behind === 0 ? [] : await readEvents({ stream: runStream(this.runId), after, limit: behind });
    const turns = events.filter(({ type }) => type === "turn").map(previewTurn);
    const update = { after, seq, skipped, turns, changes: null };
    if (cursor.state && turns.length === behind) return { update, cursor: { seq, state: cursor.state } };
    reads.latest ??= this.readState(seq);
    const latest = await reads.latest;
    return { update: { ...update, changes: changesBetween(cursor.state, latest.state) }, cursor: latest };
  }

  private async readState(seq: number): Promise<FeedCursor & { state: LiveRun }> {
    const began = performance.now();
    const state = await readLiveRun({ runId: this.runId, seq });
    // A large, busy run would otherwise keep a core reading for as long as one tab is open.
    this.rested = sleep(Math.min(performance.now() - began, MAX_REST_MS));
    return { seq, state };
  }
}
