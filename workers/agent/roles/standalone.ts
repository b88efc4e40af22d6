import { WORKING_TOOLS } from "@/server/core/run/plan/contract";
import type { AgentOutcome } from "../agent-host";
import { runTask } from "../run-task";
import type { Session } from "../session";

/** An agent on its own, outside any run. It ends with its first reply that calls no tool. */
export function runStandalone(session: Session, { prompt }: { prompt: string }): Promise<AgentOutcome<string>> {
  return runTask<string>(session, {
    role: session.agent.name,
    material: [],
    request: prompt,
    workingTools: WORKING_TOOLS,
    endings: [],
    answer: (text) => text,
  });
}
