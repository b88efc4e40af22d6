import { pool } from "../db/pool";
import { holdSecret } from "./held-secrets";
import { forgetKnownSecrets, SECRETS_CHANNEL } from "./known-secrets";
import { seal, unseal } from "./seal";

export async function putSecret(name: string, value: string): Promise<void> {
  await change(
    `INSERT INTO secrets (name, sealed, updated_at) VALUES ($1, $2, now())
     ON CONFLICT (name) DO UPDATE SET sealed = $2, updated_at = now()`,
    [name, seal(holdSecret(value))],
  );
}

export async function getSecret(name: string): Promise<string | null> {
  const { rows } = await pool().query<{ sealed: string }>("SELECT sealed FROM secrets WHERE name = $1", [name]);
  return rows[0] ? holdSecret(unseal(rows[0].sealed)) : null;
}

export async function deleteSecret(name: string): Promise<void> {
  await change("DELETE FROM secrets WHERE name = $1", [name]);
}

/** One statement, so that no change commits without its notification. */
async function change(sql: string, values: string[]): Promise<void> {
  await pool().query(`WITH changed AS (${sql}) SELECT pg_notify('${SECRETS_CHANNEL}', '')`, values);
  forgetKnownSecrets();
}
