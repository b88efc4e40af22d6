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
export interface Folded<State = WorkOwner> {
  state: State;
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

/** `purgedAt` numbers a purge that is known to have come before this reading. */
async function foldFrom(options: {
  id: string;
  client?: pg.PoolClient;
  known?: Folded;
  purgedAt: number;
}): Promise<Folded> {
  const { id, client, known, purgedAt } = options;
  const { evolve, replay } = deciderOf(id);
  let state = known?.state ?? null;
  let seq = known?.seq ?? 0;
  const stream = runStream(id);
  for await (const page of eventPages({ stream, after: seq, thread: null, client })) {
    const purge = page.findLast(({ type }) => type === "text.purged")?.seq ?? 0;
    // What was read before a purge may hold the secret.
    if (state && purge > purgedAt) {
      forgetRedactor(stream);
      return foldFrom({ id, client, purgedAt: purge });
    }
    const events = await reveal(page, stream, { client });
    state = known && state ? evolve(state, events) : replay(state, events);
    seq = events.at(-1)?.seq ?? seq;
  }
  if (!state) throw noSuchRun(id);
  keepOwner({ state, seq });
  return { state, seq };
}

/** Reads only the events that this process has not seen, and never the turns of conversations. */
export function foldOwner(id: string, client?: pg.PoolClient): Promise<Folded> {
  return foldFrom({ id, client, known: keptOwner(id), purgedAt: 0 });
}

/** A run, a chat or a scribe job as its log has it now, with no marks for secrets. It is for deciding by. */
export async function loadOwner<State extends WorkOwner = WorkOwner>(id: string): Promise<State> {
  return (await foldOwner(id)).state as State;
}
