import { messageOf } from "@/server/core/errors";
import { redactText } from "@/server/core/secrets/redact-text";
import { keptUntilChanged } from "../db/kept-until-changed";
import { listen } from "../db/listen";
import { pool } from "../db/pool";
import { environmentSecrets, holdSecret, worthHiding } from "./held-secrets";
import { tryUnseal } from "./seal";

export const SECRETS_CHANNEL = "millwright_secrets";
/** How the name of a purged secret starts. */
export const PURGED = "purged:";
const OF_PROJECT = /^project\.([^.]+)\.(variable|registry|mcp)\./;

export interface KnownSecrets {
  /** The instance's own, and the variables, passwords and credentials of a project and of its references. */
  of(projectId?: string): string[];
  purged: string[];
  /** All but the projects' variables: what no sandbox is given. */
  withheld: string[];
  /**
   * Those of them that no command can print, as they are not also a variable or purged. They are hidden only whole:
   * keys start alike, and a mark for a start would tell whoever wrote it that the last character was right.
   */
  unprinted: string[];
}

const kept = keptUntilChanged("known-secrets", (forget) =>
  listen({ channel: SECRETS_CHANNEL, onNotify: forget, onReconnect: forget }),
);
export const forgetKnownSecrets = kept.forget;

/** Costs no query until a secret or a project changes. */
export function readKnownSecrets(): Promise<KnownSecrets> {
  return kept.get("all", load);
}

/** What must stay out of a project's text, or with no project out of the instance's. */
export async function knownSecrets(projectId?: string): Promise<string[]> {
  return (await readKnownSecrets()).of(projectId);
}

/** An error's message without secrets, for a place that is outside the log. */
export async function safeMessageOf(error: unknown, projectId?: string): Promise<string> {
  return redactText(messageOf(error), await knownSecrets(projectId));
}

async function load(): Promise<KnownSecrets> {
  const [{ rows }, { rows: references }] = await Promise.all([
    pool().query<{ name: string; sealed: string }>("SELECT name, sealed FROM secrets"),
    pool().query<{ reader: string; read: string }>(
      `SELECT id AS reader, r->>'projectId' AS read
       FROM "Project", json_array_elements(settings::json->'environment'->'references') r`,
    ),
  ]);
  // After a lost key the log must still take appends, or nobody could enter the secrets again.
  const opened = rows.map(({ name, sealed }) => ({ name, value: holdSecret(tryUnseal(sealed) ?? "") }));
  const all = [...opened, ...environmentSecrets().map((value) => ({ name: "", value }))]
    .filter(({ value }) => worthHiding(value))
    .map(({ name, value }) => {
      const [, owner, kind] = OF_PROJECT.exec(name) ?? [];
      return { name, value, owner, kind };
    });
  const values = (isWanted: (secret: (typeof all)[number]) => boolean): string[] => [
    ...new Set(all.filter(isWanted).map(({ value }) => value)),
  ];
  const instance = values(({ owner }) => !owner);
  const printed = values(({ name, kind }) => kind === "variable" || name.startsWith(PURGED));
  const byProject = new Map<string, string[]>();
  return {
    of(projectId) {
      if (!projectId) return instance;
      const owners = [projectId, ...references.filter(({ reader }) => reader === projectId).map(({ read }) => read)];
      const secrets = byProject.get(projectId) ?? values(({ owner }) => !owner || owners.includes(owner));
      byProject.set(projectId, secrets.length === instance.length ? instance : secrets);
      return byProject.get(projectId) as string[];
    },
    purged: values(({ name }) => name.startsWith(PURGED)),
    withheld: values(({ kind }) => kind !== "variable"),
    unprinted: values(({ value }) => !printed.includes(value)),
  };
}
