import { randomUUID } from "node:crypto";
import type { Actor } from "@/server/core/actor";
import { replaceCredentials } from "@/server/core/credentials";
import { messageOf } from "@/server/core/errors";
import { describePurge, type Purged } from "@/server/core/storage/describe-purge";
import { cleanSecret, formsOf } from "@/server/core/storage/purge";
import { pool } from "@/server/platform/db/pool";
import { markOf, type RedactionRow } from "@/server/platform/log/redact";
import { removeText } from "@/server/platform/log/remove-text";
import { runErrand } from "@/server/platform/queue/run-errand";
import { tryUnseal } from "@/server/platform/secrets/seal";
import { putSecret } from "@/server/platform/secrets/store";
import { forgetSettings } from "@/server/platform/settings/get-setting";
import { scrubTables } from "./scrub-tables";

const PURGED = "purged:";

async function unsealed<Row extends { sealed: string }>(query: string): Promise<(Row & { text: string })[]> {
  const { rows } = await pool().query<Row>(query);
  return rows.flatMap((row) => {
    const text = tryUnseal(row.sealed);
    return text === null ? [] : [{ ...row, text }];
  });
}

/** What of the secret looked like a credential is in the log as a mark, with the original encrypted beside it. */
async function findMarked(forms: string[]): Promise<{ rows: RedactionRow[]; forms: string[] }> {
  const all = await unsealed<RedactionRow>(`SELECT * FROM "Redaction"`);
  const rows = all.filter(({ text }) => forms.some((form) => form.includes(text) || text.includes(form)));
  const marks = new Map(rows.map(({ text, id }) => [text, markOf(id)]));
  const marked = forms.map((form) => replaceCredentials(form, (credential) => marks.get(credential) ?? credential));
  return { rows, forms: [...new Set([...forms, ...marked])].sort((a, b) => b.length - a.length) };
}

async function refuseIfStructural(forms: string[]): Promise<void> {
  const client = await pool().connect();
  try {
    await client.query("BEGIN READ ONLY");
    await scrubTables({ client, forms, write: false });
  } finally {
    client.release(true);
  }
}

/** Makes each form a known secret, which every process then redacts. Gives the names under which they are stored. */
async function remember(forms: string[]): Promise<{ names: string[]; inUse: string[] }> {
  const stored = await unsealed<{ name: string; sealed: string }>("SELECT name, sealed FROM secrets");
  const names: string[] = [];
  for (const form of forms) {
    const name = stored.find((each) => each.name.startsWith(PURGED) && each.text === form)?.name;
    names.push(name ?? `${PURGED}${randomUUID()}`);
    await putSecret(names.at(-1) as string, form);
  }
  const live = stored.filter(({ name, text }) => !name.startsWith(PURGED) && forms.some((form) => text.includes(form)));
  return { names, inUse: live.map(({ name }) => name) };
}

/** Removes a secret from the whole database but for the code, on the record, and keeps it out from then on. */
export async function purgeSecret({
  actor,
  secret,
}: {
  actor: Actor;
  secret: string;
}): Promise<Purged & ReturnType<typeof describePurge>> {
  const plain = formsOf(cleanSecret(secret));
  await refuseIfStructural(plain);
  const { names, inUse } = await remember(plain);
  // Waits out the appends that began before the secret was known.
  await pool().query(`BEGIN; LOCK TABLE "Stream" IN EXCLUSIVE MODE; COMMIT`);
  const { rows, forms } = await findMarked(plain);

  const { data } = await removeText(async (client) => {
    const tables = await scrubTables({ client, forms, write: true });
    await client.query(`DELETE FROM "Redaction" WHERE (stream, id) IN (SELECT * FROM unnest($1::text[], $2::text[]))`, [
      rows.map(({ stream }) => stream),
      rows.map(({ id }) => id),
    ]);
    if (rows.length > 0) tables.Redaction = rows.length;
    const places = Object.values(tables).reduce((sum, count) => sum + count, 0);
    return { type: "secret.purged", data: { places, tables, by: actor } };
  });
  forgetSettings();

  const bundles = await runErrand("search-bundles", { secrets: names }).catch((error) => ({
    holding: [],
    problems: [`The stored commits were not searched. ${messageOf(error)}`],
  }));
  const purged = { places: data.places, tables: data.tables, inUse, bundles };
  return { ...purged, ...describePurge(purged) };
}
