import { parseModelId } from "@/server/core/models/model-id";
import type { ExecOptions, ExecResult, Workspace } from "@/workers/sandbox/workspace/workspace";
import { type Model, windowOf } from "../model/open-model";

/** An agent's process is bounded by its turns, its budget and its own time limit; this is only the last resort. */
const PROCESS_MS = 6 * 3_600_000;
/** The gateway answers only when a reply is whole, and `gate_results` only when the gates are. */
export const WAIT_MS = 3_600_000;

export interface Launch {
  workspace: Workspace;
  gateway: { url: string; token: string };
  model: Model;
  instructions: string;
  prompt: string;
  signal: AbortSignal;
}

/** Text and the token reach the agent through variables and standard input, never as part of a command. */
export function execAgent(
  launch: Launch,
  options: Pick<ExecOptions, "command" | "env" | "stdin" | "onOutput">,
): Promise<ExecResult> {
  const { workspace, gateway, model, signal } = launch;
  const env = {
    ...options.env,
    MILLWRIGHT_GATEWAY_URL: gateway.url,
    MILLWRIGHT_GATEWAY_TOKEN: gateway.token,
    MILLWRIGHT_MODEL_NAME: parseModelId(model.access.id).name,
    ANTHROPIC_BASE_URL: gateway.url,
    ANTHROPIC_API_KEY: gateway.token,
    OPENAI_BASE_URL: `${gateway.url}/v1`,
    OPENAI_API_KEY: gateway.token,
  };
  return workspace.exec({ ...options, env, timeoutMs: PROCESS_MS, signal });
}

/** An agent guesses the window of a model that it does not know, and then compacts too late. */
export function knownWindow(model: Model): number | undefined {
  return (model.access.contextTokens ?? model.facts.window) && windowOf(model);
}

export function withInstructions({ instructions, prompt }: Launch): string {
  return `<instructions>\n${instructions}\n</instructions>\n\n${prompt}`;
}
