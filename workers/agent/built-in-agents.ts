import { type Agent, parseAgentFile } from "@/server/core/agents/agent-file";
import type { BuiltIn, Role } from "@/server/core/library/roles";
import { readAgentData } from "@/server/platform/agent-data";

export type { Role };

const agents = new Map<BuiltIn, Agent>();

export function builtInAgent(role: BuiltIn): Agent {
  const agent = agents.get(role) ?? parseAgentFile({ text: readAgentData(role, "AGENT.md"), file: `agents/${role}` });
  agents.set(role, agent);
  return agent;
}
