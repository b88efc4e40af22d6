import { accessProblem } from "@/server/core/models/endpoint";
import type { AgentOutcome } from "./agent-host";
import { runAttended } from "./run-attended";
import { runLoop } from "./run-loop";
import type { Session } from "./session";
import type { AgentTask } from "./task";

/** Runs a role's task within the agent's time limit. An abort rejects with the signal's reason. */
export async function runTask<Ending>(session: Session, task: AgentTask<Ending>): Promise<AgentOutcome<Ending>> {
  const { outside, ...rest } = task;
  if (outside) {
    // Loaded late, as the MCP client is large and most projects need none of it.
    const { withOutsideTools } = await import("./outside/with-outside-tools");
    return withOutsideTools(session, outside, rest, (whole) => runTask(session, whole));
  }
  if (session.attendant) return runAttended(session, task, session.attendant);
  const problem = accessProblem(session.model);
  if (problem) return { kind: "refused", reason: problem };
  const run = session.harness ? (await import("./harness/run-harness")).runHarness : runLoop;
  const { timeoutMs } = session.agent.sandbox;
  if (timeoutMs === undefined) return run(session, task);

  const limit = AbortSignal.timeout(timeoutMs);
  try {
    return await run({ ...session, signal: AbortSignal.any([session.signal, limit]) }, task);
  } catch (error) {
    if (session.signal.aborted || !limit.aborted) throw error;
    const reason = `${session.agent.name} timed out after ${timeoutMs / 1_000}s. Raise sandbox.timeout in its AGENT.md.`;
    return { kind: "no-verdict", reason };
  }
}
