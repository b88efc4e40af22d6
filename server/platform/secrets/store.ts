import { pool } from "../db/pool";
import { keyStanding, wrongKeyError } from "./check-key";
import { holdSecret } from "./held-secrets";
import { forgetKnownSecrets, SECRETS_CHANNEL } from "./known-secrets";
import { seal, unseal } from "./seal";

export async function putSecret(name: string, value: string): Promise<void> {
  // No other process could open a secret that is sealed with the wrong key.
  if ((await keyStanding()) !== "right") throw wrongKeyError();
  await change(
    `INSERT INTO secrets (name, sealed, updated_at) VALUES ($1, $2, now())
     ON CONFLICT (name) DO UPDATE SET sealed = $2, updated_at = now()`,
    [name, seal(holdSecret(value))],
  );
}

export async function getSecret(name: string): Promise<string | null> {
  return (await getSecrets([name])).get(name) ?? null;
}

/** By name, without those that are not stored. */
export async function getSecrets(names: string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map();
  const query = "SELECT name, sealed FROM secrets WHERE name = ANY($1)";
  const { rows } = await pool().query<{ name: string; sealed: string }>(query, [names]);
  return new Map(rows.map(({ name, sealed }) => [name, holdSecret(unseal(sealed))]));
}

export async function deleteSecret(name: string): Promise<void> {
  await change("DELETE FROM secrets WHERE name = $1", [name]);
}

/** One statement, so that no change commits without its notification. */
async function change(sql: string, values: string[]): Promise<void> {
  await pool().query(`WITH changed AS (${sql}) SELECT pg_notify('${SECRETS_CHANNEL}', '')`, values);
  forgetKnownSecrets();
}
