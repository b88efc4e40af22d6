import { MillwrightError } from "@/server/core/errors";

/** The fields that say which thing is meant. Free text has its own rules, which its schema or the log applies. */
const ID_FIELD = /^(id|name|issue|key)$|Ids?$/;

/** Postgres fails a query that is given a NUL, so none may be looked up. */
export function checkIds(input: unknown): void {
  if (typeof input !== "object" || input === null) return;
  for (const [field, value] of Object.entries(input)) {
    if (ID_FIELD.test(field) && [value].flat().some((id) => typeof id === "string" && id.includes("\0")))
      throw new MillwrightError("invalid", `${field.slice(0, 40)} cannot hold a NUL character. Leave it out.`);
  }
}
