import type { Agent } from "@/server/core/agent-file";
import { builtInAgent, type Role } from "@/workers/agent/built-in-agents";
import type { Bench } from "./bench";

/** The agent that plays a role in this job. */
export async function chooseAgent(_bench: Bench, role: Role): Promise<Agent> {
  return builtInAgent(role);
}
