import { pool } from "@/server/platform/db/pool";
import { PROJECTIONS } from "@/server/platform/projections/rebuild";

/** Every row of these tables as text, in order. Keys are sorted, since a rebuild need not keep their order. */
export async function rowsOf(tables: readonly string[]): Promise<Record<string, string[]>> {
  const read = async (table: string): Promise<[string, string[]]> => {
    const { rows } = await pool().query(`SELECT to_jsonb(t)::text AS row FROM "${table}" t ORDER BY 1`);
    return [table, rows.map(({ row }) => row)];
  };
  return Object.fromEntries(await Promise.all(tables.map(read)));
}

export function projections(): Promise<Record<string, string[]>> {
  return rowsOf(PROJECTIONS);
}

/** The tables that hold the text, as it is or as bytes. */
export async function tablesHolding(text: string): Promise<string[]> {
  const { rows } = await pool().query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");
  const holds = (row: string): boolean => row.includes(text) || row.includes(Buffer.from(text).toString("hex"));
  const contents = await rowsOf(rows.map(({ tablename }) => tablename));
  return Object.keys(contents).filter((table) => contents[table]?.some(holds));
}
