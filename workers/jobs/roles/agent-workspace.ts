import { setTimeout as sleep } from "node:timers/promises";
import type { AnyJob } from "@/workers/runtime/leased-job";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import type { Workspace, WorkspaceOptions } from "@/workers/sandbox/workspace/workspace";

/** For agents that run nothing, and so need not wait for set-up or history. */
export const READING = { access: "read-only", dependencies: false, history: undefined } as const;

/** A workspace whose dependencies are cached is open well before this. */
const PATIENCE_MS = 1_000;

interface AgentWorkspace {
  open(): Promise<Workspace>;
  /** The workspace, unless the agent has done without it. */
  ifUsed(): Promise<Workspace | undefined>;
  /** A bare checkout, for as long as the workspace is slow to open. */
  standIn(): Promise<Workspace | undefined>;
}

/** An agent's workspace, which opens on first use and closes with the job. */
export function agentWorkspace(job: AnyJob, options: WorkspaceOptions): AgentWorkspace {
  let opening: Promise<Workspace> | undefined;
  let bare: Promise<Workspace> | undefined;
  let patience: Promise<undefined> | undefined;
  let isOpen = false;
  function open(): Promise<Workspace> {
    opening ??= openWorkspace(options).finally(() => {
      isOpen = true;
    });
    return opening;
  }
  job.onEnd(async () => (await bare)?.close());
  job.onEnd(async () => (await opening)?.close());
  return {
    open,
    ifUsed: async () => (bare && !isOpen ? undefined : opening),
    async standIn() {
      patience ??= sleep(PATIENCE_MS, undefined, { ref: false });
      await Promise.race([open(), patience]);
      if (isOpen) return undefined;
      bare ??= openWorkspace({ ...options, ...READING, programs: undefined, optionalPrograms: [] });
      return bare;
    },
  };
}
