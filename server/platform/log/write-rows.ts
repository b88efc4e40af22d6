import { createHash } from "node:crypto";
import type pg from "pg";
import type { Prisma } from "../db/generated/client";

/** The tables that can be recreated from the log, each with its primary key. */
export const PROJECTION_KEYS = {
  Setting: ["key"],
  Project: ["id"],
  Act: ["stream", "seq"],
  Run: ["id"],
  Brief: ["runId"],
  Plan: ["runId", "version"],
  Issue: ["runId", "key"],
  Failure: ["runId", "seq"],
  Finding: ["runId", "id"],
  Opinion: ["runId", "findingId", "judge"],
  Validation: ["runId", "number"],
  Work: ["id"],
  ModelCall: ["id"],
  Spending: ["runId", "issueKey", "role", "model", "day"],
  InboxItem: ["runId", "key"],
  ForgeLink: ["runId"],
  Agent: ["name"],
  AgentVersion: ["name", "number"],
  RoleAssignments: ["projectId"],
  Article: ["projectId", "slug"],
  Lesson: ["id"],
  LessonUse: ["lessonId", "runId", "work"],
  Mistake: ["runId", "id"],
  ScribeJob: ["id"],
  Comparison: ["id"],
  Recurrence: ["id"],
  Chat: ["id"],
};

const KEYS = {
  ...PROJECTION_KEYS,
  Stream: ["id"],
  Event: ["stream", "seq"],
  Redaction: ["stream", "id"],
  Bundle: ["projectId", "commit"],
  Pass: ["projectId", "key"],
};

type Table = keyof typeof KEYS;
type Columns<T extends Table> = Prisma.TypeMap["model"][T]["payload"]["scalars"];

/** A whole row. JSON columns take any value, and a decimal a number. */
export type Row<T extends Table> = {
  [Column in keyof Columns<T>]: Column extends "state" | "data" | "value" | "settings"
    ? unknown
    : Column extends "usd"
      ? number
      : Columns<T>[Column];
};

export interface RowWrite {
  table: Table;
  how: "insert" | "put" | "add" | "remove";
  rows: object[];
}

export function insert<T extends Table>(table: T, rows: Row<T>[]): RowWrite {
  return { table, how: "insert", rows };
}

/** Inserts or replaces. */
export function put<T extends Table>(table: T, rows: Row<T>[]): RowWrite {
  return { table, how: "put", rows };
}

/** Adds the rows' numbers to those that are there. */
export function add<T extends Table>(table: T, rows: Row<T>[]): RowWrite {
  return { table, how: "add", rows };
}

export function remove<T extends Table>(table: T, rows: Partial<Row<T>>[]): RowWrite {
  return { table, how: "remove", rows };
}

/** One write for each table, with the last of each row, since one statement cannot change a row twice. */
export function latestOf(writes: readonly RowWrite[]): RowWrite[] {
  const tables = new Map<Table, { how: RowWrite["how"]; rows: Map<string, object> }>();
  for (const { table, how, rows } of writes) {
    const merged = tables.get(table) ?? { how, rows: new Map() };
    for (const row of rows) merged.rows.set(JSON.stringify(row, KEYS[table]), row);
    tables.set(table, merged);
  }
  return Array.from(tables, ([table, { how, rows }]) => ({ table, how, rows: [...rows.values()] }));
}

function statement({ table, how, rows: [first = {}] }: RowWrite, parameter: number): string {
  const keys = KEYS[table];
  const source = `json_populate_recordset(null::"${table}", $${parameter})`;
  if (how === "remove")
    return `DELETE FROM "${table}" t USING ${source} r WHERE ${keys.map((key) => `t."${key}" = r."${key}"`).join(" AND ")}`;
  const insertion = `INSERT INTO "${table}" AS t SELECT * FROM ${source}`;
  if (how === "insert") return insertion;
  const changes = Object.entries(first)
    .filter(([column, value]) => !keys.includes(column) && (how === "put" || typeof value === "number"))
    .map(([column]) => `"${column}" = ${how === "add" ? `t."${column}" + ` : ""}EXCLUDED."${column}"`);
  return `${insertion} ON CONFLICT (${keys.map((key) => `"${key}"`).join(", ")}) DO ${changes.length > 0 ? `UPDATE SET ${changes.join(", ")}` : "NOTHING"}`;
}

/** All the writes and notifications in one prepared statement, since each round trip is on a run's critical path. */
export async function writeRows(
  client: pg.Pool | pg.PoolClient,
  writes: readonly RowWrite[],
  notifications: readonly { channel: string; payload: string }[] = [],
): Promise<void> {
  const due = writes.filter(({ rows }) => rows.length > 0);
  if (due.length === 0) return;
  const steps = due.map((write, index) => `w${index} AS (${statement(write, index + 2)})`);
  const text = `WITH ${steps.join(", ")} SELECT pg_notify(n->>'channel', n->>'payload') FROM json_array_elements($1) n`;
  const values = [notifications, ...due.map(({ rows }) => rows)].map((each) => JSON.stringify(each));
  await client.query({ name: createHash("sha1").update(text).digest("base64"), text, values });
}
