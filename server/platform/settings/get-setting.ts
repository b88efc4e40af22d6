import type { z } from "zod";
import { untilClosed } from "../db/close-database";
import { pool } from "../db/pool";
import { INSTANCE_STREAM } from "../log/streams";
import { watchStream } from "../log/watch";

/** Settings are read before every model call, so each process keeps them until the instance's stream moves. */
interface Kept {
  watching?: Promise<unknown>;
  values?: Promise<Map<string, unknown>>;
}

function kept(): Kept {
  return untilClosed("settings", () => ({}));
}

export function forgetSettings(): void {
  kept().values = undefined;
}

async function load(current: Kept): Promise<Map<string, unknown>> {
  try {
    current.watching ??= watchStream(INSTANCE_STREAM, forgetSettings).catch((error) => {
      current.watching = undefined;
      throw error;
    });
    await current.watching;
    const { rows } = await pool().query<{ key: string; value: { value: unknown } }>(`SELECT key, value FROM "Setting"`);
    return new Map(rows.map(({ key, value }) => [key, value.value]));
  } catch (error) {
    forgetSettings();
    throw error;
  }
}

/** An unset key is given to the schema as undefined, so the schema holds the default. */
export async function getSetting<Schema extends z.ZodType>(key: string, schema: Schema): Promise<z.output<Schema>> {
  const current = kept();
  current.values ??= load(current);
  return schema.parse((await current.values).get(key));
}
