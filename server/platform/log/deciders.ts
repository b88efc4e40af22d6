import { isChatId } from "@/server/core/chat/chat";
import { chatDecider } from "@/server/core/chat/chat-decider";
import { runDecider } from "@/server/core/run/reconcile";
import { isScribeJobId, scribeDecider } from "@/server/core/scribe/scribe-job";
import type { AnyEvent, Decider } from "@/server/core/work/decider";
import type { WorkOwner } from "@/server/core/work/state";
import { projectChat } from "../projections/project-chat";
import { issueKeysOf, projectRun } from "../projections/project-run";
import { projectScribeJob } from "../projections/project-scribe-job";
import type { OwnerChange } from "../projections/project-work";
import { wakeRunFollowers } from "../queue/wake-jobs";
import type { RowWrite } from "./write-rows";

/** A decider, with the projections of its log. */
interface StoredDecider extends Decider {
  project(change: OwnerChange<WorkOwner, AnyEvent>): RowWrite[];
  /** Names by which its rows find each other. They are stored as they are, even where they look like a secret. */
  keysOf?(state: WorkOwner): string[];
  /** Wakes the short jobs that act on these events, once they are committed. */
  wakeFollowers?(state: WorkOwner, events: readonly AnyEvent[]): void;
}

const RUNS: StoredDecider = {
  ...runDecider,
  project: projectRun,
  keysOf: issueKeysOf,
  wakeFollowers: wakeRunFollowers,
};

/** The owners of work besides runs, each with the form of its ids. */
const OTHERS: (StoredDecider & { owns(id: string): boolean })[] = [
  { ...chatDecider, project: projectChat, owns: isChatId },
  { ...scribeDecider, project: projectScribeJob, owns: isScribeJobId },
];

export function deciderOf(id: string): StoredDecider {
  return OTHERS.find(({ owns }) => owns(id)) ?? RUNS;
}

export function isRunId(id: string): boolean {
  return deciderOf(id) === RUNS;
}
