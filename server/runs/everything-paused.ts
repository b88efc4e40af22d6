import { z } from "zod";
import { getSetting } from "@/server/platform/settings/get-setting";

const schema = z.boolean().default(false);

/** While it is on, no work starts and no model is called. */
export function isEverythingPaused(): Promise<boolean> {
  return getSetting({ key: "paused", schema });
}
