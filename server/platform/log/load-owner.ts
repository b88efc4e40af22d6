import { LRUCache } from "lru-cache";
import type pg from "pg";
import { MillwrightError } from "@/server/core/errors";
import type { WorkOwner } from "@/server/core/work/state";
import { untilClosed } from "../db/close-database";
import { deciderOf } from "./deciders";
import { eventPages } from "./read-events";
import { forgetRedactor, reveal } from "./redact";
import { runStream } from "./streams";

/** A state, and the number of the last event in it. */
export interface Folded {
  state: WorkOwner;
  seq: number;
}

function kept(): LRUCache<string, Folded> {
  return untilClosed("owners", () => new LRUCache({ max: 200 }));
}

export function keepOwner(folded: Folded): void {
  const earlier = keptOwner(folded.state.id);
  if (!earlier || earlier.seq <= folded.seq) kept().set(folded.state.id, folded);
}

/** The state that this process last saw, which may be behind the log. */
export function keptOwner(id: string): Folded | undefined {
  return kept().get(id);
}

export function noSuchRun(id: string): MillwrightError {
  return new MillwrightError("not-found", `There is no run "${id}". \`millwright status\` lists the runs.`);
}

/**
 * Reads only the events that this process has not seen, and never the turns of conversations. With `purgedAt`, the
 * number of a purge that it has met, it reads them all again.
 */
export async function foldOwner(id: string, client?: pg.PoolClient, purgedAt = 0): Promise<Folded> {
  const known = purgedAt ? undefined : keptOwner(id);
  const { evolve, replay } = deciderOf(id);
  let state = known?.state ?? null;
  let seq = known?.seq ?? 0;
  const stream = runStream(id);
  for await (const page of eventPages({ stream, after: seq, thread: null, client })) {
    const purge = page.findLast(({ type }) => type === "text.purged")?.seq ?? 0;
    // What was read before a purge may hold the secret.
    if (state && purge > purgedAt) {
      forgetRedactor(stream);
      return foldOwner(id, client, purge);
    }
    const events = await reveal(page, stream, { client });
    state = known && state ? evolve(state, events) : replay(state, events);
    seq = events.at(-1)?.seq ?? seq;
  }
  if (!state) throw noSuchRun(id);
  keepOwner({ state, seq });
  return { state, seq };
}

/** A run, a chat or a scribe job as its log has it now, with no marks for secrets. It is for deciding by. */
export async function loadOwner<State extends WorkOwner = WorkOwner>(id: string): Promise<State> {
  return (await foldOwner(id)).state as State;
}
