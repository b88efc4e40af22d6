import type { Actor } from "@/server/core/actor";
import { projectActs } from "../projections/project-acts";
import { projectSettings } from "../projections/project-settings";
import { inStream } from "./in-stream";
import { INSTANCE_STREAM } from "./streams";

/** Logs what a person did outside any project or run. */
export function recordAct({ actor, type, data }: { actor: Actor; type: string; data: object }): Promise<void> {
  return inStream(INSTANCE_STREAM, async (transaction) => {
    const events = transaction.append([{ type, data: { ...data, by: actor } }]);
    transaction.write(projectActs(INSTANCE_STREAM, events), projectSettings(events));
  });
}
