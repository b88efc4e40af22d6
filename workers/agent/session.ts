import type { Agent } from "@/server/core/agents/agent-file";
import type { Harness } from "@/server/core/agents/harness";
import type { DescribedTool, ReplyTurn, Turn } from "@/server/core/agents/turn";
import type { Workspace } from "@/workers/sandbox/workspace/workspace";
import type { AgentHost, ModelAccess } from "./agent-host";

/** A person's own agent, which sends its calls from outside. */
export interface AttendedAgent {
  open(tools: DescribedTool[]): Promise<void>;
  /** Waits for a reply that these turns lack. */
  nextReply(turns: readonly Turn[]): Promise<ReplyTurn>;
  record(reply: ReplyTurn): Promise<unknown>;
}

/** Who works, with which model, and where it is recorded. */
export interface Session {
  agent: Agent;
  model: ModelAccess;
  /** Without one, the built-in loop. With one, the workspace must hold what `installCommand` installs. */
  harness?: Harness;
  /** With one, no model is called. */
  attendant?: AttendedAgent;
  host: AgentHost;
  /** Opens it on first use, so that no model call waits for it, and then gives the same one. The caller closes it. */
  workspace: () => Promise<Workspace>;
  /** A bare checkout to read in, for as long as `workspace` is slow to open. */
  standIn?: () => Promise<Workspace | undefined>;
  /** The same id carries on where the work stopped. A new one adds a prompt to the conversation. */
  promptId: string;
  issue?: string;
  attempt?: number;
  signal: AbortSignal;
}
