import { setTimeout as sleep } from "node:timers/promises";
import { type Agent, parseAgentFile } from "@/server/core/agents/agent-file";
import { MillwrightError } from "@/server/core/errors";
import { accessFromEnv, accessProblem } from "@/server/core/models/endpoint";
import { connectionsToPickFrom, describePick, pickModel, withAnyModelOf } from "@/server/core/models/pick-model";
import { backOffMs } from "@/server/core/work/retry";
import type { AgentHost, ModelAccess } from "@/workers/agent/agent-host";
import { memoryHost } from "@/workers/agent/memory-host";
import { listModels } from "@/workers/agent/model/list-models";
import { standaloneTask } from "@/workers/agent/roles/standalone";
import { runTask } from "@/workers/agent/run-task";
import { emptyWorkspaceOptions } from "@/workers/jobs/context/empty-workspace";
import { openWorkspace } from "@/workers/sandbox/workspace/open-workspace";
import { readTextFile } from "../read-text-file";
import { plain } from "../runs/terminal";

const MAX_RETRIES = 3;
const MAX_WAIT_MS = 60_000;

function accessTo(id: string): ModelAccess {
  const model = accessFromEnv(id, process.env);
  const problem = accessProblem(model);
  if (problem) throw new MillwrightError("invalid", problem);
  return model;
}

async function modelFor(agent: Agent, file: string): Promise<ModelAccess> {
  const id = agent.model ?? process.env.MILLWRIGHT_MODEL;
  if (id?.includes(":")) return accessTo(id);
  const offered = connectionsToPickFrom(process.env);
  const [connection] = offered;
  if (!connection) {
    throw new MillwrightError(
      "invalid",
      `No model is set. Set a provider's key, such as ANTHROPIC_API_KEY, or a local server's address, such as OLLAMA_BASE_URL. To name a model, set MILLWRIGHT_MODEL or add "model: PROVIDER:NAME" to ${file}.`,
    );
  }
  const picked = await withAnyModelOf(connection, async (any) =>
    pickModel(accessTo(any), await listModels(accessTo(any))),
  );
  console.error(plain(describePick(picked, offered, `set MILLWRIGHT_MODEL or add "model:" to ${file}`)));
  return accessTo(picked);
}

/** Text goes to standard output, ending in a line break after each reply; the names of tools go to standard error. */
function terminalHost(): AgentHost {
  let isMidLine = false;
  const host = memoryHost((delta) => {
    process.stdout.write(plain(delta));
    if (delta) isMidLine = !delta.endsWith("\n");
  });
  return {
    ...host,
    settle(reservation, usage, turn) {
      if (isMidLine) process.stdout.write("\n");
      isMidLine = false;
      return host.settle(reservation, usage, turn);
    },
    recordResult(turn, mayHaveWritten) {
      process.stderr.write(`[${turn.tool.replace(/\W/g, "")}${turn.isError ? " failed" : ""}]\n`);
      return host.recordResult(turn, mayHaveWritten);
    },
  };
}

/** Bad input, a provider's error and a time-out throw. */
export async function agentRun(file: string, { prompt }: { prompt: string }): Promise<void> {
  if (!prompt.trim()) throw new MillwrightError("invalid", "The prompt is empty. Say what to do with --prompt.");
  const agent = parseAgentFile({ text: await readTextFile(file), file });
  const model = { ...(await modelFor(agent, file)), effort: agent.effort };
  const workspace = await openWorkspace({ ...(await emptyWorkspaceOptions()), image: agent.sandbox.image });
  const { signal } = new AbortController();
  const session = { agent, model, host: terminalHost(), workspace: async () => workspace, promptId: "prompt", signal };
  try {
    for (let retries = 0; ; retries++) {
      const outcome = await runTask(session, standaloneTask(agent, prompt));
      if (outcome.kind === "ended") return;
      const reason = "reason" in outcome ? outcome.reason : "The budget is spent.";
      if (outcome.kind !== "unavailable") throw new MillwrightError("invalid", reason);
      const waitMs = backOffMs(retries, { ...outcome, now: Date.now() });
      if (retries === MAX_RETRIES || waitMs > Math.min(MAX_WAIT_MS, agent.sandbox.timeoutMs ?? MAX_WAIT_MS)) {
        throw new MillwrightError(
          "unavailable",
          `${reason} Try again after ${new Date(Date.now() + waitMs).toISOString()}.`,
        );
      }
      process.stderr.write(`${plain(reason)} Trying again.\n`);
      await sleep(waitMs);
    }
  } finally {
    await workspace.close();
  }
}
