import type { Agent } from "@/server/core/agents/agent-file";
import { WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { AgentTask } from "../task";

/** An agent on its own, outside any run. It ends with its first reply that calls no tool. */
export function standaloneTask({ name }: Agent, prompt: string): AgentTask<string> {
  return {
    role: name,
    material: [],
    request: prompt,
    workingTools: WORKING_TOOLS,
    endings: [],
    answer: (text) => text,
  };
}
