import { findSecrets } from "@/server/core/secrets/find-secrets";
import { isStructural } from "@/server/core/storage/purge";
import type { AnyEvent } from "@/server/core/work/decider";
import type { WorkOwner } from "@/server/core/work/state";
import { deciderOf } from "../log/deciders";
import type { Redactor } from "../log/redactor";
import { put, type RowWrite } from "../log/write-rows";
import type { OwnerChange } from "./project-work";

/** An owner's projections as they are stored, with marks for secrets. The columns that identify a row stay as they are. */
export function projectHidden(change: OwnerChange<WorkOwner, AnyEvent>, redactor: Redactor): RowWrite[] {
  const { project, keysOf } = deciderOf(change.after.id);
  const writes = project(change);
  // A state holds a secret only if one of its events did.
  if (!redactor.hasMarks) return writes;
  const keys = keysOf?.(change.after) ?? [];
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
