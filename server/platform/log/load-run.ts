import type pg from "pg";
import { MillwrightError } from "@/server/core/errors";
import type { LoggedRunEvent } from "@/server/core/run/events";
import { evolve, replay } from "@/server/core/run/evolve";
import type { Run } from "@/server/core/run/state";
import { untilClosed } from "../db/close-database";
import { eventPages } from "./read-events";
import { forgetRedactor, reveal } from "./redact";
import { runStream } from "./streams";

const KEPT_RUNS = 200;

export interface RunAt {
  run: Run;
  seq: number;
}

function kept(): Map<string, RunAt> {
  return untilClosed("runs", () => new Map());
}

export function keepRun(known: RunAt): void {
  const runs = kept();
  const earlier = runs.get(known.run.id);
  runs.delete(known.run.id);
  runs.set(known.run.id, earlier && earlier.seq > known.seq ? earlier : known);
  for (const id of runs.keys()) if (runs.size > KEPT_RUNS) runs.delete(id);
}

export function keptRun(runId: string): RunAt | undefined {
  return kept().get(runId);
}

/** Reads only the events that this process has not seen, and never the turns of conversations. */
export function foldRun(runId: string, client?: pg.PoolClient): Promise<RunAt> {
  return foldFrom({ runId, client, known: keptRun(runId), purgedAt: 0 });
}

/** `purgedAt` numbers a purge that is known to have come before this reading. */
async function foldFrom(options: {
  runId: string;
  client?: pg.PoolClient;
  known?: RunAt;
  purgedAt: number;
}): Promise<RunAt> {
  const { runId, client, known, purgedAt } = options;
  let run = known?.run ?? null;
  let seq = known?.seq ?? 0;
  const stream = runStream(runId);
  for await (const page of eventPages({ stream, after: seq, thread: null, client })) {
    const purge = page.findLast(({ type }) => type === "text.purged")?.seq ?? 0;
    // What was read before a purge may hold the secret.
    if (run && purge > purgedAt) {
      forgetRedactor(stream);
      return foldFrom({ runId, client, purgedAt: purge });
    }
    const events = await reveal(page as LoggedRunEvent[], stream, { client });
    run = known && run ? evolve(run, events) : replay(run, events);
    seq = events.at(-1)?.seq ?? seq;
  }
  if (!run) throw new MillwrightError("not-found", `There is no run "${runId}". \`millwright status\` lists the runs.`);
  keepRun({ run, seq });
  return { run, seq };
}

/** A run as its log has it now, with no marks for secrets. It is for deciding by; `readRun` is for showing. */
export async function loadRun(runId: string): Promise<Run> {
  return (await foldRun(runId)).run;
}
