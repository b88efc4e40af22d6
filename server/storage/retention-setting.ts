import { DEFAULT_RETENTION, type Retention, retentionSchema } from "@/server/core/storage/retention";
import { getSetting } from "@/server/platform/settings/get-setting";

export const RETENTION = {
  key: "retention",
  schema: retentionSchema.default(DEFAULT_RETENTION),
  what: "the retention",
};

export function readRetention(): Promise<Retention> {
  return getSetting(RETENTION.key, RETENTION.schema);
}
