import { randomUUID } from "node:crypto";
import { messageOf } from "@/server/core/errors";
import { findCredentials } from "@/server/core/secrets/credentials";
import { findSecrets, replaceSpans } from "@/server/core/secrets/find-secrets";
import { LOG_MARK, markOf } from "@/server/core/secrets/marks";
import { describePurge, type Purged } from "@/server/core/storage/describe-purge";
import { cleanSecret, scrubText } from "@/server/core/storage/purge";
import type { Actor } from "@/server/core/team/actor";
import { pool } from "@/server/platform/db/pool";
import type { RedactionRow } from "@/server/platform/log/redactor";
import { removeText } from "@/server/platform/log/remove-text";
import { awaitJob } from "@/server/platform/queue/await-job";
import { worthHiding } from "@/server/platform/secrets/held-secrets";
import { PURGED } from "@/server/platform/secrets/known-secrets";
import { tryUnseal } from "@/server/platform/secrets/seal";
import { putSecret } from "@/server/platform/secrets/store";
import { forgetSettings } from "@/server/platform/settings/get-setting";
import { scrubTables } from "./scrub-tables";

async function unsealed<Row extends { sealed: string }>(query: string): Promise<(Row & { text: string })[]> {
  const { rows } = await pool().query<Row>(query);
  return rows.flatMap((row) => {
    const text = tryUnseal(row.sealed);
    return text === null ? [] : [{ ...row, text }];
  });
}

/** All or part of the secret may be in the log as a mark, with the original encrypted beside it. */
async function findMarked(secret: string): Promise<{ rows: RedactionRow[]; secrets: string[] }> {
  const all = await unsealed<RedactionRow>(`SELECT * FROM "Redaction"`);
  const sought = [secret];
  const holding = all.filter(({ text }) => findSecrets(text, sought).length > 0);
  const parts = all.filter(({ text }) => findSecrets(secret, [text], { pieces: false }).length > 0);
  // A plain word that happens to be in the secret is of use elsewhere, and gives nothing away.
  const rows = [...new Set([...holding, ...parts.filter(({ text }) => worthHiding(text))])];
  const marked = parts.map(({ id, text }) => secret.replaceAll(text, markOf(id)));
  // A mark by itself says nothing once its row is gone, and may be part of a claim or a name.
  const isMoreThanMark = (text: string): boolean => text.replace(LOG_MARK, "") !== "";
  const marks = new Map(parts.map(({ id, text }) => [text, markOf(id)]));
  const allMarked = replaceSpans(secret, findCredentials(secret), (text) => marks.get(text) ?? text);
  return { rows, secrets: [...new Set([secret, allMarked, ...marked])].filter(isMoreThanMark) };
}

async function refuseIfStructural(secrets: string[]): Promise<void> {
  const client = await pool().connect();
  try {
    await client.query("BEGIN READ ONLY");
    await scrubTables({ client, secrets, write: false });
  } finally {
    client.release(true);
  }
}

/** Makes it a known secret, which every process then redacts. Gives the name under which it is stored. */
async function remember(secret: string): Promise<{ name: string; inUse: string[] }> {
  const stored = await unsealed<{ name: string; sealed: string }>("SELECT name, sealed FROM secrets");
  const earlier = stored.find((each) => each.name.startsWith(PURGED) && each.text === secret);
  const name = earlier?.name ?? `${PURGED}${randomUUID()}`;
  await putSecret(name, secret);
  const live = stored.filter((each) => !each.name.startsWith(PURGED) && scrubText(each.text, [secret]).places > 0);
  return { name, inUse: live.map((each) => each.name) };
}

/** Removes a secret from the whole database but for the code, on the record, and keeps it out from then on. */
export async function purgeSecret(actor: Actor, secret: string): Promise<Purged & ReturnType<typeof describePurge>> {
  const plain = cleanSecret(secret);
  await refuseIfStructural([plain]);
  const { name, inUse } = await remember(plain);
  // Waits out the appends that began before the secret was known.
  await pool().query(`BEGIN; LOCK TABLE "Stream" IN EXCLUSIVE MODE; COMMIT`);
  const { rows, secrets } = await findMarked(plain);

  const { data } = await removeText(async (client) => {
    const tables = await scrubTables({ client, secrets, write: true, unsealing: rows.map(({ stream }) => stream) });
    await client.query(`DELETE FROM "Redaction" WHERE (stream, id) IN (SELECT * FROM unnest($1::text[], $2::text[]))`, [
      rows.map(({ stream }) => stream),
      rows.map(({ id }) => id),
    ]);
    if (rows.length > 0) tables.Redaction = rows.length;
    const places = Object.values(tables).reduce((sum, count) => sum + count, 0);
    return { type: "secret.purged", data: { places, tables, by: actor } };
  });
  forgetSettings();

  const bundles = await awaitJob("search-bundles", { secrets: [name] }).catch((error) => ({
    holding: [],
    problems: [`The stored commits were not searched. ${messageOf(error)}`],
  }));
  const purged = { places: data.places, tables: data.tables, inUse, bundles };
  return { ...purged, ...describePurge(purged) };
}
