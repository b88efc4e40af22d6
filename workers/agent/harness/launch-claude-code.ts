import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import { execAgent, type Launch, WAIT_MS } from "./launch";
import { MCP_SERVER } from "./wire-request";

/** With `--bare` and no setting sources, nothing in the repository's `.claude` folder takes effect. */
const COMMAND = `export CLAUDE_CONFIG_DIR=$(mktemp -d)
printf %s "$MCP_CONFIG" > "$CLAUDE_CONFIG_DIR/mcp.json"
exec claude --print --bare --setting-sources "" --no-session-persistence --dangerously-skip-permissions \\
  --model="$MILLWRIGHT_MODEL_NAME" --append-system-prompt-file /tmp/instructions.md \\
  --strict-mcp-config --mcp-config "$CLAUDE_CONFIG_DIR/mcp.json"`;

export async function launchClaudeCode(launch: Launch): Promise<ExecResult> {
  const { url, token } = launch.gateway;
  const server = { type: "http", url: `${url}/mcp`, headers: { authorization: `Bearer ${token}` }, alwaysLoad: true };
  await execAgent(launch, { command: "cat > /tmp/instructions.md", stdin: launch.instructions });
  return execAgent(launch, {
    command: COMMAND,
    stdin: launch.prompt,
    env: {
      MCP_CONFIG: JSON.stringify({ mcpServers: { [MCP_SERVER]: server } }),
      API_TIMEOUT_MS: String(WAIT_MS),
      MCP_TOOL_TIMEOUT: String(WAIT_MS),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      ENABLE_TOOL_SEARCH: "false",
      IS_SANDBOX: "1",
    },
  });
}
