import type { Actor } from "@/server/core/actor";
import { DEFAULT_RETENTION, type Retention, retentionSchema } from "@/server/core/storage/retention";
import { getSetting } from "@/server/platform/settings/get-setting";
import { setSetting } from "@/server/platform/settings/set-setting";

const KEY = "retention";

export function readRetention(): Promise<Retention> {
  return getSetting(KEY, retentionSchema.default(DEFAULT_RETENTION));
}

export async function saveRetention({ actor, change }: { actor: Actor; change: Partial<Retention> }): Promise<void> {
  const given = Object.entries(change).filter(([, days]) => days !== undefined);
  await setSetting({ actor, key: KEY, value: { ...(await readRetention()), ...Object.fromEntries(given) } });
}
