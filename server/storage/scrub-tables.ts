import pg from "pg";
import {
  isStructural,
  jsonEscaped,
  refuseStructural,
  type Scrubbed,
  scrubJson,
  scrubText,
} from "@/server/core/storage/purge";
import { lockAndMarkPurged } from "@/server/platform/log/remove-text";

const ROWS_AT_ONCE = 20;
/** Caches and counters, whose rows simply go. */
const DISPOSABLE = new Set(["Pass", "RateLimit"]);

interface Column {
  name: string;
  type: string;
  inKey: boolean;
}

interface Table {
  name: string;
  columns: Column[];
}

interface Scrub {
  client: pg.PoolClient;
  forms: readonly string[];
  /** Without it nothing changes, but whatever would be refused still is. */
  write: boolean;
}

/** From Postgres's own catalogue, so that a table added later cannot be forgotten. Events come first. */
async function readTables(client: pg.PoolClient): Promise<Table[]> {
  const { rows } = await client.query<Table>(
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
function holds({ columns }: Table): string {
  const tests = columns.map(({ name, type }) =>
    type === "bytea"
      ? `position(convert_to(form, 'UTF8') IN ${pg.escapeIdentifier(name)}) > 0`
      : `strpos(${pg.escapeIdentifier(name)}::text, form) > 0`,
  );
  return `EXISTS (SELECT FROM unnest($1::text[]) form WHERE ${tests.join(" OR ")})`;
}

function scrubColumn(where: string, column: Column, value: unknown, forms: readonly string[]): Scrubbed<unknown> {
  if (value === null) return { value, places: 0 };
  if (column.type.startsWith("json")) {
    const scrubbed = scrubJson(value, forms);
    return { ...scrubbed, value: JSON.stringify(scrubbed.value) };
  }
  if (Buffer.isBuffer(value)) {
    // One character a byte, so that whatever is not text stays as it is.
    const scrubbed = scrubText(
      value.toString("latin1"),
      forms.map((form) => Buffer.from(form).toString("latin1")),
    );
    return { ...scrubbed, value: Buffer.from(scrubbed.value, "latin1") };
  }
  const scrubbed = scrubText(String(value), forms);
  if (scrubbed.places > 0 && (column.inKey || Array.isArray(value) || isStructural(column.name)))
    refuseStructural(`the column ${where}.${column.name}`);
  return scrubbed;
}

async function scrubTable(table: Table, needles: string[], { client, forms, write }: Scrub): Promise<number> {
  const name = pg.escapeIdentifier(table.name);
  if (DISPOSABLE.has(table.name))
    return write ? ((await client.query(`DELETE FROM ${name} WHERE ${holds(table)}`, [needles])).rowCount ?? 0) : 0;
  const columns = table.columns.map((column) => pg.escapeIdentifier(column.name));
  await client.query(
    `DECLARE found CURSOR FOR SELECT ${columns}, ctid FROM ${name} WHERE ${holds(table)} ${write ? "FOR UPDATE" : ""}`,
    [needles],
  );
  let places = 0;
  for (let more = true; more; ) {
    const { rows } = await client.query(`FETCH ${ROWS_AT_ONCE} FROM found`);
    more = rows.length === ROWS_AT_ONCE;
    for (const row of rows) {
      for (const [index, column] of table.columns.entries()) {
        const scrubbed = scrubColumn(table.name, column, row[column.name], forms);
        places += scrubbed.places;
        if (!write || scrubbed.places === 0) continue;
        const update = `UPDATE ${name} SET ${columns[index]} = $1 WHERE ctid = $2 RETURNING ctid`;
        row.ctid = (await client.query(update, [scrubbed.value, row.ctid])).rows[0].ctid;
      }
    }
  }
  await client.query("CLOSE found");
  return places;
}

/** Replaces the secret wherever a table holds it, inside the caller's transaction, and counts the places by table. */
export async function scrubTables(scrub: Scrub): Promise<Record<string, number>> {
  const { client, forms, write } = scrub;
  // A JSON column is searched as it is stored, which escapes the text once more.
  const needles = [...new Set([...forms, ...forms.map(jsonEscaped)])];
  const counts: Record<string, number> = {};
  for (const table of await readTables(client)) {
    if (write && table.name === "Event") {
      const { rows } = await client.query(`SELECT DISTINCT stream FROM "Event" WHERE ${holds(table)}`, [needles]);
      await lockAndMarkPurged(
        client,
        rows.map(({ stream }) => stream),
      );
    }
    const places = await scrubTable(table, needles, scrub);
    if (places > 0) counts[table.name] = places;
  }
  return counts;
}
