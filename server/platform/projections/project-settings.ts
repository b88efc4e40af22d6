import type { LoggedEvent } from "../log/streams";
import { put, type Row, type RowWrite } from "../log/write-rows";

export const SETTING_CHANGED = "setting.changed";

export function projectSettings(events: readonly LoggedEvent[]): RowWrite {
  const changes = events.filter(({ type }) => type === SETTING_CHANGED).map(({ data }) => data as Row<"Setting">);
  // Wrapped, because a bare JSON null would be read as a missing column.
  return put("Setting", [...new Map(changes.map(({ key, value }) => [key, { key, value: { value } }])).values()]);
}
