import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { attachmentPath, checkSize, markdownLink } from "@/server/core/attachments/attachment";
import { MillwrightError } from "@/server/core/errors";
import { findSecrets, joinSpans, replaceSpans } from "@/server/core/secrets/find-secrets";
import { REDACTED } from "@/server/core/secrets/marks";
import { imageTypeOf } from "@/server/core/text/image-type";
import { pool } from "@/server/platform/db/pool";
import { readKnownSecrets } from "@/server/platform/secrets/known-secrets";

const MAX_DAILY_BYTES = 1024 * 1024 * 1024;

/** What only looks like a credential stays, since it may be part of a fixture that the work needs. */
async function withoutSecrets(bytes: Buffer, projectIds: string[]): Promise<Buffer> {
  if (!isUtf8(bytes)) return bytes;
  const known = await readKnownSecrets();
  const text = bytes.toString();
  const spans = projectIds.flatMap((id) => findSecrets(text, known.of(id), { wholeOnly: known.unprinted }));
  return spans.length === 0 ? bytes : Buffer.from(replaceSpans(text, joinSpans(spans), () => REDACTED));
}

/** Stores a file once, however often and under whatever names it comes, and gives what links to it. */
export async function addAttachment(file: {
  projectId: string;
  name: string;
  bytes: Buffer;
}): Promise<{ path: string; markdown: string }> {
  const { projectId, name } = file;
  checkSize(name, file.bytes.length);
  const bytes = await withoutSecrets(file.bytes, [projectId]);
  const id = createHash("sha256").update(bytes).digest("hex").slice(0, 16);
  const { rowCount } = await pool().query(
    `INSERT INTO "Attachment" AS a (id, "projectIds", bytes) SELECT $1, ARRAY[$2], $3 WHERE $4 > (
       SELECT coalesce(sum(length(bytes)), 0) FROM "Attachment"
       WHERE $2 = ANY("projectIds") AND "addedAt" > now() - interval '1 day')
     ON CONFLICT (id) DO UPDATE SET "addedAt" = now(), "projectIds" = array_remove(a."projectIds", $2) || $2::text`,
    [id, projectId, bytes, MAX_DAILY_BYTES],
  );
  if (!rowCount)
    throw new MillwrightError(
      "too-many",
      "This project has been given 1 GB of files within a day. Try again tomorrow.",
    );
  const path = attachmentPath(id, name);
  return { path, markdown: markdownLink({ label: name, url: path, isImage: imageTypeOf(bytes) !== null }) };
}

/** Null unless one of the projects has it. `projectIds` is null for all of them. */
export async function readAttachment(id: string, projectIds: string[] | null): Promise<Buffer | null> {
  const { rows } = await pool().query<{ bytes: Buffer; projectIds: string[] }>(
    `SELECT bytes, "projectIds" FROM "Attachment" WHERE id = $1 AND ($2::text[] IS NULL OR "projectIds" && $2)`,
    [id, projectIds],
  );
  // A secret may have become known since the file was stored.
  return rows[0] ? withoutSecrets(rows[0].bytes, rows[0].projectIds) : null;
}

/** Those of the ids that the project has, each with its size in bytes. */
export async function readSizes(ids: string[], projectId: string): Promise<Map<string, number>> {
  const { rows } = await pool().query<{ id: string; size: number }>(
    `SELECT id, length(bytes) AS size FROM "Attachment" WHERE id = ANY($1) AND $2 = ANY("projectIds")`,
    [ids, projectId],
  );
  return new Map(rows.map(({ id, size }) => [id, size]));
}
