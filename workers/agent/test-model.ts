import { randomInt } from "node:crypto";
import { z } from "zod";
import type { Agent } from "@/server/core/agents/agent-file";
import type { Turn } from "@/server/core/agents/turn";
import type { ModelAccess } from "./agent-host";
import { exchangesOf } from "./conversation";
import { memoryHost } from "./memory-host";
import { runTask } from "./run-task";
import type { AgentTask } from "./task";
import { defineTool } from "./tools/tool";

const WAIT_MINUTES = 5;

const TESTER: Agent = {
  name: "key-test",
  description: "Shows that a model can do an agent's work.",
  instructions: "This is a short test of tool calls. Do as you are asked, by calling the tools.",
  version: "1",
  maxTurns: 5,
  sandbox: {},
};

/** The code is only in the first tool's result, so a model that submits it has been sent its own reply and that result. */
function twoStepTask(code: string): AgentTask<{ code: string }> {
  const lookUp = defineTool({
    name: "look_up_code",
    description: "Gives the code of a door.",
    schema: z.object({ door: z.string() }),
    run: async () => ({ output: code }),
  });
  return {
    role: TESTER.name,
    material: [],
    request: 'Call look_up_code for the door "front". Then call submit_code with the code that it gave.',
    workingTools: [],
    extraTools: [lookUp],
    endings: [
      {
        name: "submit_code",
        description: "Hand in the code.",
        schema: z.object({ code: z.string() }),
        check: (given) => (given.code.toUpperCase().includes(code) ? [] : ["That is not what look_up_code gives."]),
      },
    ],
  };
}

function explainMiss(id: string, turns: readonly Turn[]): string {
  const exchanges = exchangesOf(turns);
  if (exchanges.some(({ calls }) => calls.length > 0)) {
    return `${id} called a tool, but could not use the result. Choose a more capable model.`;
  }
  if (exchanges.some(({ reply }) => reply.truncated)) {
    return `${id} reached its limit on output before it called a tool. Raise that limit, or choose another model.`;
  }
  return `${id} answered, but cannot call tools, and every agent works by calling them. Choose another model, or switch tool calls on in its server.`;
}

/** Has the model do a two-step tool call in the loop that does real work, with thinking switched on. */
export async function testModel(access: ModelAccess): Promise<{ ok: true } | { ok: false; reason: string }> {
  const host = memoryHost();
  const signal = AbortSignal.timeout(WAIT_MINUTES * 60_000);
  const workspace = (): Promise<never> => Promise.reject(new Error("The test of a model has no workspace."));
  const session = { agent: TESTER, model: { effort: "low" as const, ...access }, host, workspace, signal };
  try {
    const outcome = await runTask({ ...session, promptId: "test" }, twoStepTask(`K${randomInt(1_000, 10_000)}`));
    if (outcome.kind === "ended") return { ok: true };
    const isServersFault = outcome.kind === "refused" || outcome.kind === "unavailable";
    return { ok: false, reason: isServersFault ? outcome.reason : explainMiss(access.id, host.history) };
  } catch (error) {
    if (!signal.aborted) throw error;
    return { ok: false, reason: `${access.id} did not finish two short replies in ${WAIT_MINUTES} minutes.` };
  }
}
