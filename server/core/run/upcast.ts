import type { RunEvent } from "./events";
import type { Run } from "./state";

/** Today's form of an event that was stored with version 1 or 2, given the state just before it. */
export function upcast(_before: Run, old: RunEvent): RunEvent {
  return old;
}
