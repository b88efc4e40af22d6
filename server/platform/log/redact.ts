import { createHmac } from "node:crypto";
import { replaceCredentials } from "@/server/core/credentials";
import { storable } from "@/server/core/storable";
import { pool } from "../db/pool";
import { deriveKey } from "../secrets/key";
import { seal, unseal } from "../secrets/seal";

const MARK = /\[redacted:([0-9a-f]{12})\]/g;
/** Images and providers' signatures are opaque, and break if a byte changes. */
const OPAQUE_KEYS = new Set(["base64", "providerOptions"]);

export interface RedactionRow {
  stream: string;
  id: string;
  sealed: string;
}

export function markOf(id: string): string {
  return `[redacted:${id}]`;
}

/** For text that is only ever shown. */
export function redactText(
  text: string,
  secrets: readonly string[],
  mark: (credential: string) => string = () => "[redacted]",
): string {
  return replaceCredentials(
    secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text),
    mark,
  );
}

function mapStrings<T>(value: T, change: (text: string) => string): T {
  const visit = (each: unknown): unknown => {
    if (typeof each === "string") return change(each);
    if (Array.isArray(each)) return each.map(visit);
    if (each === null || typeof each !== "object") return each;
    const entries = Object.entries(each).filter(([, inner]) => inner !== undefined);
    return Object.fromEntries(
      entries.map(([key, inner]) => [change(key), OPAQUE_KEYS.has(key) ? inner : visit(inner)]),
    );
  };
  return visit(value) as T;
}

/**
 * Known secrets are removed for good. Text that only looks like a credential may be part of the code being built,
 * such as a fixture's dummy key, so it is swapped for a mark and kept encrypted in `rows`, for `reveal`.
 */
export function redact<T>(
  value: T,
  { stream, secrets }: { stream: string; secrets: readonly string[] },
): { value: T; rows: RedactionRow[] } {
  const rows = new Map<string, RedactionRow>();
  const mark = (credential: string): string => {
    const id = createHmac("sha256", deriveKey("redaction")).update(credential).digest("hex").slice(0, 12);
    rows.set(id, { stream, id, sealed: seal(credential) });
    return markOf(id);
  };
  return { value: mapStrings(value, (text) => redactText(storable(text), secrets, mark)), rows: [...rows.values()] };
}

/** Undoes a stream's marks. Only for what goes to a model or a sandbox, never for a page. */
export async function reveal<T>(value: T, stream: string): Promise<T> {
  const ids = Array.from(JSON.stringify(value ?? null).matchAll(MARK), ([, id]) => id);
  if (ids.length === 0) return value;
  const { rows } = await pool().query<RedactionRow>(
    `SELECT id, sealed FROM "Redaction" WHERE stream = $1 AND id = ANY($2)`,
    [stream, ids],
  );
  const originals = new Map(rows.map(({ id, sealed }) => [id, unseal(sealed)]));
  return mapStrings(value, (text) => text.replace(MARK, (mark, id: string) => originals.get(id) ?? mark));
}
