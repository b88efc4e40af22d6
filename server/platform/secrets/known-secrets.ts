import { untilClosed } from "../db/close-database";
import { listen } from "../db/listen";
import { pool } from "../db/pool";
import { environmentSecrets, holdSecret, longestFirst, worthHiding } from "./held-secrets";
import { tryUnseal } from "./seal";

export const SECRETS_CHANNEL = "millwright_secrets";

interface Cache {
  listening?: Promise<unknown>;
  secrets?: Promise<string[]>;
}

function cache(): Cache {
  return untilClosed("known-secrets", () => ({}));
}

export function forgetKnownSecrets(): void {
  cache().secrets = undefined;
}

/** Every secret that must stay out of the log, longest first. Costs no query until a secret changes. */
export function knownSecrets(): Promise<string[]> {
  const current = cache();
  current.secrets ??= load(current).catch((error) => {
    forgetKnownSecrets();
    throw error;
  });
  return current.secrets;
}

async function load(current: Cache): Promise<string[]> {
  current.listening ??= listen({
    channel: SECRETS_CHANNEL,
    onNotify: forgetKnownSecrets,
    onReconnect: forgetKnownSecrets,
  }).catch((error) => {
    current.listening = undefined;
    throw error;
  });
  await current.listening;
  const { rows } = await pool().query<{ sealed: string }>("SELECT sealed FROM secrets");
  // After a lost key the log must still take appends, or nobody could enter the secrets again.
  const stored = rows.flatMap(({ sealed }) => tryUnseal(sealed) ?? []).map(holdSecret);
  return longestFirst([...stored.filter(worthHiding), ...environmentSecrets()]);
}
