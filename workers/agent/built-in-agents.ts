import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Agent, parseAgentFile } from "@/server/core/agent-file";
import { packageRoot } from "@/server/platform/paths";

export const ROLES = ["triager", "planner", "plan-reviewer", "coder", "reviewer", "verifier", "tester"] as const;
export type Role = (typeof ROLES)[number];

const agents = new Map<Role, Agent>();

export function builtInAgent(role: Role): Agent {
  const file = join(packageRoot(), "agents", role, "AGENT.md");
  const agent = agents.get(role) ?? parseAgentFile({ text: readFileSync(file, "utf8"), file });
  agents.set(role, agent);
  return agent;
}
