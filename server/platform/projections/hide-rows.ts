import type { Run } from "@/server/core/run/state";
import { findSecrets } from "@/server/core/secrets/find-secrets";
import { isStructural } from "@/server/core/storage/purge";
import type { Redactor } from "../log/redactor";
import { put, type Write } from "../log/write-rows";

/**
 * A run's projections as they are stored. Rows find each other by issues' keys, so those stay as they are, as do the
 * columns that identify a row.
 */
export function hideRows(writes: Write[], run: Run, redactor: Redactor): Write[] {
  // The state holds only what its events did.
  if (!redactor.hasMarks) return writes;
  const keys = [...Object.keys(run.issues), ...run.plans.flatMap(({ draft }) => draft.issues.map(({ key }) => key))];
  const secretKeys = keys.filter((key) => findSecrets(key, redactor.secrets).length > 0);
  const isName = (text: string): boolean =>
    /^[\w:#-]+$/.test(text) && text.split(/[:#]/).some((part) => secretKeys.includes(part));
  const texts = writes.map(({ rows }) =>
    rows.map((row) => Object.fromEntries(Object.entries(row).filter(([column]) => !isStructural(column)))),
  );
  const { value, rows: redactions } = redactor.hide(texts, { isName });
  return [
    ...writes.map((write, index) => ({
      ...write,
      rows: write.rows.map((row, at) => ({ ...row, ...value[index]?.[at] })),
    })),
    put("Redaction", redactions),
  ];
}
