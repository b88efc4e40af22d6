import type { z } from "zod";
import { keptUntilChanged } from "../db/kept-until-changed";
import { pool } from "../db/pool";
import { INSTANCE_STREAM } from "../log/streams";
import { watchStream } from "../log/watch";

/** Settings are read before every model call, so each process keeps them until the instance's stream moves. */
const kept = keptUntilChanged("settings", (forget) => watchStream(INSTANCE_STREAM, forget));
export const forgetSettings = kept.forget;

async function readSettings(): Promise<Map<string, unknown>> {
  const { rows } = await pool().query<{ key: string; value: { value: unknown } }>(`SELECT key, value FROM "Setting"`);
  return new Map(rows.map(({ key, value }) => [key, value.value]));
}

export interface Setting<Value> {
  key: string;
  /** An unset key is given to it as undefined, so it holds the default. */
  schema: z.ZodType<Value>;
}

export async function getSetting<Value>({ key, schema }: Setting<Value>): Promise<Value> {
  return schema.parse((await kept.get("all", readSettings)).get(key));
}

/** The keys that start so, and have a value. */
export async function settingKeys(prefix: string): Promise<string[]> {
  const all = [...(await kept.get("all", readSettings))];
  return all.flatMap(([key, value]) => (key.startsWith(prefix) && value !== null ? key : []));
}
