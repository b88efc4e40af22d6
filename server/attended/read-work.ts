import type { DescribedTool } from "@/server/core/agents/turn";
import { checkLease, type Holding } from "@/server/core/attended/check-lease";
import { currentPrompts } from "@/server/core/attended/current-prompts";
import { hideFromAgent } from "@/server/platform/log/hide-from-agent";
import { loadRun } from "@/server/platform/log/load-run";
import { runStream } from "@/server/platform/log/streams";
import { readThread } from "@/server/runs/read-thread";
import { readAttendance } from "./read-attendance";

export interface Assignment {
  /** `RUN/LEASE`. */
  id: string;
  role: string;
  issue: string | null;
  instructions: string;
  /** What the built-in loop's model would have been told, in order: the contract, articles, feedback and messages. */
  prompts: string[];
  /** If there are any, a coder's workspace holds what they did. */
  earlierCalls: number;
  tools: DescribedTool[];
}

export async function readWork(holding: Holding): Promise<Assignment> {
  const { runId, lease } = holding;
  const { role, issue, thread, tools } = checkLease(await readAttendance(runId), await loadRun(runId), holding);
  const stream = runStream(runId);
  const turns = await hideFromAgent(await readThread({ stream, thread }), stream);
  const prompts = turns.filter((turn) => turn.kind === "prompt");
  return {
    id: `${runId}/${lease}`,
    role,
    issue,
    instructions: prompts.findLast(({ system }) => system)?.system ?? "",
    prompts: currentPrompts(prompts.map(({ text }) => text)),
    earlierCalls: turns.filter(({ kind }) => kind === "result").length,
    tools,
  };
}
