import { nearestEffort, THINKING_TOKENS } from "@/server/core/models/effort";
import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import { type Model, outputLimit } from "../model/open-model";
import { execAgent, knownWindow, type Launch, WAIT_MS } from "./launch";
import { MCP_SERVER } from "./wire-request";

/** With `--bare` and no setting sources, nothing in the repository's `.claude` folder takes effect. */
const COMMAND = `export CLAUDE_CONFIG_DIR=$(mktemp -d)
printf %s "$MCP_CONFIG" > "$CLAUDE_CONFIG_DIR/mcp.json"
exec claude --print --bare --setting-sources "" --no-session-persistence --dangerously-skip-permissions \\
  --model="$MILLWRIGHT_MODEL_NAME" --append-system-prompt-file /tmp/instructions.md \\
  --strict-mcp-config --mcp-config "$CLAUDE_CONFIG_DIR/mcp.json"`;

/** Without these it gives up on a reply or a tool that is silent for a few minutes, and asks again. */
const PATIENCE = {
  API_TIMEOUT_MS: String(WAIT_MS),
  API_FORCE_IDLE_TIMEOUT: "0",
  CLAUDE_STREAM_FIRST_BYTE_TIMEOUT_MS: String(WAIT_MS),
  CLAUDE_STREAM_IDLE_TIMEOUT_MS: String(WAIT_MS),
  MCP_TOOL_TIMEOUT: String(WAIT_MS),
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: String(WAIT_MS),
  CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: "0",
};

/** It keeps a fixed part of the window free, and told of a smaller one would never stop compacting. */
const LEAST_WINDOW = 32_000;

/** Other servers refuse Anthropic's newest fields, and a line that changes at the prompt's start spoils their caches. */
const FOR_OTHER_SERVERS = { CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: "1", CLAUDE_CODE_ATTRIBUTION_HEADER: "0" };

function thinkingVariables({ access, facts }: Model): Record<string, string> {
  const effort = nearestEffort(access.effort, facts);
  if (!effort) return {};
  const hasBudget = effort === "off" || facts.thinking === "budget";
  return {
    // It keeps thinking on for a model that cannot stop.
    CLAUDE_CODE_EFFORT_LEVEL: effort === "off" ? "low" : effort,
    ...(hasBudget && { MAX_THINKING_TOKENS: String(THINKING_TOKENS[effort]) }),
  };
}

export async function launchClaudeCode(launch: Launch): Promise<ExecResult> {
  const { model, gateway } = launch;
  const headers = { authorization: `Bearer ${gateway.token}` };
  const server = { type: "http", url: `${gateway.url}/mcp`, headers, alwaysLoad: true };
  const window = knownWindow(model);
  await execAgent(launch, { command: "cat > /tmp/instructions.md", stdin: launch.instructions });
  return execAgent(launch, {
    command: COMMAND,
    stdin: launch.prompt,
    env: {
      ...PATIENCE,
      ...thinkingVariables(model),
      ...(model.provider !== "anthropic" && FOR_OTHER_SERVERS),
      ...(window && window >= LEAST_WINDOW && { CLAUDE_CODE_MAX_CONTEXT_TOKENS: String(window) }),
      CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(outputLimit(model)),
      MCP_CONFIG: JSON.stringify({ mcpServers: { [MCP_SERVER]: server } }),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ENABLE_TOOL_SEARCH: "false",
      IS_SANDBOX: "1",
    },
  });
}
