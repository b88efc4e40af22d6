import { LRUCache } from "lru-cache";
import type pg from "pg";
import { LOG_MARK, markIdsIn } from "@/server/core/secrets/marks";
import { untilClosed } from "../db/close-database";
import { pool } from "../db/pool";
import { readKnownSecrets } from "../secrets/known-secrets";
import { sealedElsewhereError, tryUnseal } from "../secrets/seal";
import { type HideOptions, type RedactionRow, Redactor } from "./redactor";
import { LIBRARY_STREAM } from "./streams";
import { put, writeRows } from "./write-rows";

export { redactText } from "@/server/core/secrets/redact-text";

type Database = pg.Pool | pg.PoolClient;

function kept(): LRUCache<string, Redactor> {
  return untilClosed("redactors", () => new LRUCache({ max: 1_000 }));
}

function learn(redactor: Redactor, rows: readonly Pick<RedactionRow, "id" | "sealed">[]): void {
  for (const { id, sealed } of rows) {
    const text = tryUnseal(sealed);
    if (text === null) redactor.unreadable.add(id);
    else redactor.learn(id, text);
  }
}

/** Called after a purge, which has removed some of the texts that the redactor remembers. */
export function forgetRedactor(stream: string): void {
  kept().delete(stream);
}

/** The redactor of a run's stream is kept, and costs no query after the first. `projectId` is for one that has no event yet. */
export async function redactorOf(
  stream: string,
  { client, projectId }: { client?: Database; projectId?: string } = {},
): Promise<Redactor> {
  const known = await readKnownSecrets();
  if (!stream.startsWith("run:")) return new Redactor(stream, projectId, known);
  if (!kept().has(stream)) {
    const { rows } = await (client ?? pool()).query<{ projectId: string | null; marks: RedactionRow[] | null }>(
      `SELECT project AS "projectId",
         (SELECT json_agg(r ORDER BY id) FROM "Redaction" r WHERE stream IN ($1, 'project:' || project)) AS marks
       FROM coalesce((SELECT coalesce(data->>'projectId', '') FROM "Event" WHERE stream = $1 AND seq = 1), $2) project`,
      [stream, projectId],
    );
    const redactor = new Redactor(stream, rows[0]?.projectId ?? undefined, known);
    learn(redactor, rows[0]?.marks ?? []);
    if (redactor.projectId === undefined) return redactor;
    if (!kept().has(stream)) kept().set(stream, redactor);
  }
  const redactor = kept().get(stream) as Redactor;
  redactor.update(known);
  return redactor;
}

/** Text moves within a project, as in a kept pass, a comparison or a brief filed again, and its marks move with it. */
const STREAMS_OF_PROJECT = `SELECT 'project:' || $3::text UNION ALL SELECT '${LIBRARY_STREAM}'
  UNION ALL SELECT 'run:' || id FROM "Run" WHERE "projectId" = $3
  UNION ALL SELECT 'recurrence:' || id FROM "Recurrence" WHERE "projectId" = $3`;

/** Undoes the marks of the stream and of its project. The result is for deciding by, and never for showing. */
export async function reveal<T>(
  value: T,
  stream: string,
  options: { client?: Database; projectId?: string } = {},
): Promise<T> {
  const ids = markIdsIn(value, LOG_MARK);
  if (ids.length === 0) return value;
  const redactor = await redactorOf(stream, options);
  const unknown = ids.filter((id) => !redactor.knows(id));
  if (unknown.length > 0) {
    const { rows } = await (options.client ?? pool()).query<RedactionRow>(
      `SELECT id, sealed FROM "Redaction" WHERE id = ANY($2)
       AND stream IN (SELECT $1::text UNION ALL SELECT * FROM (${STREAMS_OF_PROJECT}) s WHERE $3 <> '')`,
      [stream, unknown, redactor.projectId ?? ""],
    );
    learn(redactor, rows);
  }
  return redactor.restore(value);
}

/** Reading a run must not fail for want of the key, but work on it waits for a worker that can undo its marks. */
export async function requireRevealed<T>(value: T, stream: string): Promise<T> {
  const { unreadable } = await redactorOf(stream);
  if (unreadable.size > 0 && markIdsIn(value, LOG_MARK).some((id) => unreadable.has(id))) throw sealedElsewhereError();
  return value;
}

/** A value of the stream's as it may be shown, or stored beside the stream. `reveal` gives the original back. */
export async function hide<T>(value: T, stream: string, options?: HideOptions): Promise<T> {
  const redactor = await redactorOf(stream);
  const hidden = redactor.hide(value, options);
  await writeRows(pool(), [put("Redaction", hidden.rows)]);
  return hidden.value;
}
