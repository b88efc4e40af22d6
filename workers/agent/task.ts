import type { z } from "zod";
import type { WorkingTool } from "@/server/core/run/plan/contract";
import type { Outside } from "./outside/outside";
import type { Tool, ToolContext, ToolSpec } from "./tools/tool";

/** A tool whose valid call ends the work. */
export interface EndingTool<Ending> extends ToolSpec {
  schema: z.ZodType<Ending>;
  /** Problems that the schema cannot express. They go back to the model. */
  check?(ending: Ending): string[] | Promise<string[]>;
  /** What the agent must read before the work can end, if anything. It goes back as the call's error. */
  holdBack?(context: ToolContext): Promise<string>;
  /** For a tool that only makes the work wait: the call's result. The next message carries the work on. */
  waits?: string;
}

/** What one role asks of an agent, whichever harness runs it. */
export interface AgentTask<Ending> {
  role: string;
  /** What the agent needs to know. A later prompt holds only the pieces that are new or have changed. */
  material: string[];
  /** What to do now. */
  request: string;
  /** The most that the role allows. The agent's own list can only narrow it. */
  workingTools: readonly WorkingTool[];
  /** Given only to an agent whose working tools can change files. */
  toolsForWriters?: Tool[];
  /** Given only to an agent that has `bash`, since they run code too. */
  toolsWithShell?: Tool[];
  extraTools?: Tool[];
  /** Its tools are added once its servers have answered. */
  outside?: Outside;
  /** Whether the agent may read the repository's skills. */
  usesSkills?: boolean;
  endings: EndingTool<Ending>[];
  /** For a task with no ending tool: the first reply without a call is its answer. */
  answer?(text: string): Ending;
}
