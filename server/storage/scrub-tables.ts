import { isUtf8 } from "node:buffer";
import pg from "pg";
import { searchKeysOf } from "@/server/core/secrets/find-secrets";
import { isStructural, refuseStructural, type Scrubbed, scrubJson, scrubText } from "@/server/core/storage/purge";
import { lockAndMarkPurged } from "@/server/platform/log/remove-text";

const ROWS_AT_ONCE = 20;
/** Caches and counters, whose rows simply go. */
const DISPOSABLE = new Set(["Pass", "ProjectCheck", "RateLimit"]);

interface TextColumn {
  name: string;
  type: string;
  inKey: boolean;
}

interface TextTable {
  name: string;
  columns: TextColumn[];
}

interface Scrub {
  client: pg.PoolClient;
  secrets: readonly string[];
  /** False is a dry run: it changes nothing, but refuses whatever a real run would. */
  write: boolean;
  /** Streams that lose the originals of marks, so that their past reads differently too. */
  unsealing?: string[];
}

/** From Postgres's own catalogue, so that a table added later cannot be forgotten. Events come first. */
async function readTables(client: pg.PoolClient): Promise<TextTable[]> {
  const { rows } = await client.query<TextTable>(
    `SELECT c.relname AS name, json_agg(json_build_object(
         'name', a.attname, 'type', t.typname, 'inKey', coalesce(a.attnum = ANY(i.indkey), false))) AS columns
     FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
       LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisprimary
     WHERE c.relnamespace = current_schema()::regnamespace AND c.relkind = 'r' AND a.attnum > 0
       AND t.typname IN ('text', 'varchar', '_text', 'json', 'jsonb', 'bytea')
       AND (c.relname, a.attname) <> ('Bundle', 'bytes')
     GROUP BY 1 ORDER BY c.relname <> 'Event', 1`,
  );
  return rows;
}

/** True of the rows that hold one of the texts in $1. */
function holds({ columns }: TextTable): string {
  const tests = columns.map(({ name, type }) =>
    type === "bytea"
      ? `position(convert_to(form, 'UTF8') IN ${pg.escapeIdentifier(name)}) > 0`
      : `strpos(${pg.escapeIdentifier(name)}::text, form) > 0`,
  );
  return `EXISTS (SELECT FROM unnest($1::text[]) form WHERE ${tests.join(" OR ")})`;
}

function scrubColumn(where: string, column: TextColumn, value: unknown, secrets: readonly string[]): Scrubbed<unknown> {
  if (value === null) return { value, places: 0 };
  if (column.type.startsWith("json")) {
    const scrubbed = scrubJson(value, secrets);
    return { ...scrubbed, value: JSON.stringify(scrubbed.value) };
  }
  if (Buffer.isBuffer(value)) {
    // Bytes that are not UTF-8 are read as Latin-1, which writes them back unchanged.
    const encoding = isUtf8(value) ? "utf8" : "latin1";
    const scrubbed = scrubText(value.toString(encoding), secrets);
    return { ...scrubbed, value: Buffer.from(scrubbed.value, encoding) };
  }
  const scrubbed = scrubText(String(value), secrets);
  if (scrubbed.places > 0 && (column.inKey || Array.isArray(value) || isStructural(column.name)))
    refuseStructural(`the column ${where}.${column.name}`);
  return scrubbed;
}

/** The rows that may hold the secret, a few at a time. */
async function* candidates(table: TextTable, { client, secrets, write }: Scrub): AsyncGenerator<pg.QueryResultRow> {
  const keys = secrets.flatMap(searchKeysOf);
  // A JSON column is searched as it is stored, which escapes the text once more.
  const needles = [...new Set([...keys, ...keys.map((key) => JSON.stringify(key).slice(1, -1))])];
  const columns = table.columns.map((column) => pg.escapeIdentifier(column.name));
  await client.query(
    `DECLARE found CURSOR FOR SELECT ${columns}, ctid FROM ${pg.escapeIdentifier(table.name)}
     WHERE ${holds(table)} ${write ? "FOR UPDATE" : ""}`,
    [needles],
  );
  for (let more = true; more; ) {
    const { rows } = await client.query(`FETCH ${ROWS_AT_ONCE} FROM found`);
    more = rows.length === ROWS_AT_ONCE;
    yield* rows;
  }
  await client.query("CLOSE found");
}

async function scrubTable(table: TextTable, scrub: Scrub): Promise<number> {
  const { client, secrets, write } = scrub;
  const name = pg.escapeIdentifier(table.name);
  let places = 0;
  for await (const row of candidates(table, scrub)) {
    if (DISPOSABLE.has(table.name)) {
      if (!write || scrubText(JSON.stringify(row), secrets).places === 0) continue;
      await client.query(`DELETE FROM ${name} WHERE ctid = $1`, [row.ctid]);
      places += 1;
      continue;
    }
    for (const column of table.columns) {
      const scrubbed = scrubColumn(table.name, column, row[column.name], secrets);
      places += scrubbed.places;
      if (!write || scrubbed.places === 0) continue;
      const update = `UPDATE ${name} SET ${pg.escapeIdentifier(column.name)} = $1 WHERE ctid = $2 RETURNING ctid`;
      row.ctid = (await client.query(update, [scrubbed.value, row.ctid])).rows[0].ctid;
    }
  }
  return places;
}

/** Replaces the secret wherever a table holds it, inside the caller's transaction, and counts the places by table. */
export async function scrubTables(scrub: Scrub): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  for (const table of await readTables(scrub.client)) {
    if (scrub.write && table.name === "Event") {
      const streams = new Set(scrub.unsealing);
      for await (const { stream, data } of candidates(table, { ...scrub, write: false }))
        if (scrubJson(data, scrub.secrets).places > 0) streams.add(stream);
      await lockAndMarkPurged(scrub.client, [...streams]);
    }
    const places = await scrubTable(table, scrub);
    if (places > 0) counts[table.name] = places;
  }
  return counts;
}
