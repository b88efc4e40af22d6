import type { Actor } from "@/server/core/team/actor";
import { projectActs } from "../projections/project-acts";
import { projectSettings } from "../projections/project-settings";
import { inStream, type StreamTransaction } from "./in-stream";
import { INSTANCE_STREAM } from "./streams";

interface InstanceAct {
  actor: Actor;
  type: string;
  data: object;
}

/** For a caller that holds the lock of the instance's stream. */
export function appendAct(transaction: StreamTransaction, { actor, type, data }: InstanceAct): void {
  const events = transaction.append([{ type, data: { ...data, by: actor } }]);
  transaction.write(projectActs(INSTANCE_STREAM, events), projectSettings(events));
}

/** Logs what a person did outside any project or run. */
export function recordAct(act: InstanceAct): Promise<void> {
  return inStream(INSTANCE_STREAM, async (transaction) => appendAct(transaction, act));
}
