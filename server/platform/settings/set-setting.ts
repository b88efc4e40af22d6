import type { Actor } from "@/server/core/team/actor";
import { recordAct } from "../log/record-act";
import { SETTING_CHANGED } from "../projections/project-settings";
import { forgetSettings } from "./get-setting";

/** For a single value that a person names outright. A form's setting goes through `changeSetting`. */
export async function setSetting({ actor, key, value }: { actor: Actor; key: string; value: unknown }): Promise<void> {
  await recordAct({ actor, type: SETTING_CHANGED, data: { key, value } });
  forgetSettings();
}
