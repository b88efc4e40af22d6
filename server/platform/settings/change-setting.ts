import type { Edit } from "@/server/core/edit/edit-schemas";
import { mergeEdit } from "@/server/core/edit/merge-edit";
import type { Actor } from "@/server/core/team/actor";
import { inStream } from "../log/in-stream";
import { appendAct, recordAct } from "../log/record-act";
import { INSTANCE_STREAM } from "../log/streams";
import { SETTING_CHANGED } from "../projections/project-settings";
import { forgetSettings, type Setting } from "./get-setting";

/**
 * Changes a setting in a way that depends on its value. `next` is asked under the instance's lock, with the value from
 * the database rather than this process's copy, so that two changes at once both take effect. Undefined changes nothing.
 */
export function changeSetting<Value>(
  { key, schema }: Setting<Value>,
  actor: Actor,
  next: (current: Value) => Value | undefined | Promise<Value | undefined>,
): Promise<void> {
  return inStream(
    INSTANCE_STREAM,
    async (transaction) => {
      const { rows } = await transaction.client.query(`SELECT value FROM "Setting" WHERE key = $1`, [key]);
      const value = await next(schema.parse(rows[0]?.value.value));
      if (value !== undefined) appendAct(transaction, { actor, type: SETTING_CHANGED, data: { key, value } });
    },
    forgetSettings,
  );
}

export interface SettingEdit<Value> extends Edit<Partial<Value>> {
  actor: Actor;
  change: Partial<Value>;
}

/** Saves a form's change without undoing someone else's. `what` names the setting in a refusal. */
export function editSetting<Value extends object>(
  setting: Setting<Value> & { what: string },
  { actor, ...edit }: SettingEdit<Value>,
): Promise<void> {
  return changeSetting(setting, actor, (current) => mergeEdit({ ...edit, ...setting, current }));
}

/** For a single value that a person names outright. A form's setting goes through `editSetting`. */
export async function setSetting({ actor, key, value }: { actor: Actor; key: string; value: unknown }): Promise<void> {
  await recordAct({ actor, type: SETTING_CHANGED, data: { key, value } });
  forgetSettings();
}
