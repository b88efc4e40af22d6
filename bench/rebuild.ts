import assert from "node:assert/strict";
import { openDatabase } from "@/cli/instance/open-database";
import { tempDir } from "@/e2e/support/git-fixture";
import { spawnCli, untilPrinted } from "@/e2e/support/instance";
import type { LoggedRunEvent } from "@/server/core/run/events";
import { evolve, replay } from "@/server/core/run/evolve";
import type { Run } from "@/server/core/run/state";
import { pool } from "@/server/platform/db/pool";
import { eventPages } from "@/server/platform/log/read-events";
import { writeRows } from "@/server/platform/log/write-rows";
import { projectRun } from "@/server/platform/projections/project-run";
import { PROJECTIONS } from "@/server/platform/projections/rebuild";
import { seed } from "./dashboard/seed";
import { readProcess } from "./support";

const EVENTS_AN_APPEND = 40;
const HEAP_MB = 96;

/** As appending does it: each few events write only what they have changed. */
async function projectAsAppended(stream: string): Promise<void> {
  let before: Run | null = null;
  for await (const page of eventPages({ stream, after: 0, limit: EVENTS_AN_APPEND })) {
    const events = page as LoggedRunEvent[];
    const after: Run = before ? evolve(before, events) : replay(null, structuredClone(events));
    await writeRows(pool(), projectRun({ before, after, events }));
    before = after;
  }
}

/** Each table's count of rows, and a sum of their hashes. */
async function fingerprint(): Promise<Record<string, { rows: number; sum: string }>> {
  const hashes = "count(*)::int AS rows, sum(hashtextextended(to_jsonb(t)::text, 0))";
  const ofTable = async (table: string): Promise<[string, { rows: number; sum: string }]> => [
    table,
    (await pool().query(`SELECT ${hashes} FROM "${table}" t`)).rows[0],
  ];
  return Object.fromEntries(await Promise.all(PROJECTIONS.map(ofTable)));
}

export async function rebuild(): Promise<void> {
  const home = tempDir();
  process.env.MILLWRIGHT_HOME = home;
  const database = await openDatabase();
  try {
    await seed();
    const { rows: streams } = await pool().query<{ id: string; seq: number }>(`SELECT id, seq FROM "Stream"`);
    for (const { id } of streams) if (id.startsWith("run:")) await projectAsAppended(id);
    const appended = await fingerprint();
    await pool().query(`UPDATE "Run" SET title = 'Spoilt'`);

    const began = performance.now();
    const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` };
    const { child } = await spawnCli(["rebuild"], { home, env });
    let peak = 0;
    const sampling = setInterval(() => {
      if (child.exitCode === null && !child.signalCode) peak = readProcess(child.pid).peakMegabytes || peak;
    }, 50);
    await untilPrinted(child, /Rebuilt/).finally(() => clearInterval(sampling));
    const seconds = (performance.now() - began) / 1000;
    await child;

    assert.deepEqual(await fingerprint(), appended);
    const events = streams.reduce((sum, { seq }) => sum + seq, 0);
    const rows = Object.values(appended).reduce((sum, each) => sum + each.rows, 0);
    console.log(`${events} events, ${Math.max(...streams.map(({ seq }) => seq))} of them in one run`);
    console.log(`The ${rows} rebuilt rows are identical.`);
    console.log(`${Math.round(events / seconds)} events a second (at least 20000)`);
    console.log(`Peak memory ${Math.round(peak)} MB, with the heap held to ${HEAP_MB} MB`);
  } finally {
    await database.release();
  }
}
