import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import { DEFAULT_RETENTION, type Retention, retentionSchema } from "@/server/core/storage/retention";
import type { Actor } from "@/server/core/team/actor";
import { changeSetting } from "@/server/platform/settings/change-setting";
import { getSetting } from "@/server/platform/settings/get-setting";

const key = "retention";
const schema = retentionSchema.default(DEFAULT_RETENTION);

export function readRetention(): Promise<Retention> {
  return getSetting(key, schema);
}

export function saveRetention({
  actor,
  ...edit
}: { actor: Actor; change: Partial<Retention> } & Edit<Partial<Retention>>): Promise<void> {
  const next = (current: Retention): Retention => mergeEdit({ ...edit, what: "the retention", schema, current });
  return changeSetting({ actor, key, schema, next });
}
