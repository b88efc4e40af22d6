import type { EarlierRun } from "@/server/core/settings/kept-settings";
import { pool } from "@/server/platform/db/pool";
import { reveal } from "@/server/platform/log/redact";
import { runStream } from "@/server/platform/log/streams";

/** The project's runs that have a say in its settings, oldest signature first. */
export async function readEarlierRuns(projectId: string): Promise<EarlierRun[]> {
  // Few runs change the settings, and matching the text spares parsing the state of all the others.
  const { rows } = await pool().query<EarlierRun>(
    `SELECT id, title, state->'ended'->>'how' AS ended, state->'signed'->'keeps' AS keeps,
       coalesce(state->'survey'->'kept'->'overruled', '[]') AS overruled
     FROM "Run"
     WHERE "projectId" = $1 AND (state::text LIKE '%"keeps":%' OR state::text LIKE '%"overruled":[{%')
     ORDER BY (state->'signed'->>'at')::float8, "filedAt"`,
    [projectId],
  );
  // A command may hold what looks like a secret, and the mark for that means nothing in another run.
  return Promise.all(rows.map(async (row) => ({ ...row, keeps: await reveal(row.keeps, runStream(row.id)) })));
}
