import { parse as parseToml } from "smol-toml";
import { z } from "zod";
import type { LockfileFormat } from "./ecosystem";
import { asObject } from "./read-config";

const entrySchema = z.looseObject({ version: z.string().default("") });
const entriesSchema = z.record(z.string(), entrySchema).default({});
const namedEntriesSchema = z.array(entrySchema.extend({ name: z.string() })).default([]);

export type LockfileEntry = [string, z.infer<typeof entrySchema>];

/** Throws unless `table` is missing or holds an object for each package. */
export function lockfileEntries(table: unknown): LockfileEntry[] {
  return Object.entries(entriesSchema.parse(table));
}

/** A lockfile with a `[[package]]` table for each package. */
export const TOML_LOCKFILE: LockfileFormat = {
  read: (text) =>
    namedEntriesSchema
      .parse(parseToml(text).package)
      .map(({ name, version, source, checksum }) => ({ name, version, source: JSON.stringify([source, checksum]) })),
  mergeAs: null,
};

/** The entries of every table in a manifest whose name ends in "dependencies", down to `depth` levels. */
export function dependencyTables(table: Record<string, unknown>, depth: number): [string, string][] {
  return Object.entries(table).flatMap(([key, value]): [string, string][] => {
    if (!/dependencies$/i.test(key) || Array.isArray(value))
      return depth > 0 ? dependencyTables(asObject(value), depth - 1) : [];
    return Object.entries(asObject(value)).map(([name, spec]) => {
      const version =
        typeof spec === "string" ? spec : (asObject(spec).version ?? asObject(spec).git ?? asObject(spec).path);
      return [name, version ? `${name}@${version}` : name];
    });
  });
}
