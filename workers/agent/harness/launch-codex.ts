import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import { execAgent, type Launch, WAIT_MS, withInstructions } from "./launch";
import { MCP_SERVER } from "./wire-request";

/** Newer models would call tools from inside scripts and sub-agents, where the gateway cannot follow them. */
const DIRECT_TOOLS = `const { models } = JSON.parse(require("fs").readFileSync(0));
const direct = { tool_mode: undefined, multi_agent_version: undefined, supports_search_tool: false, use_responses_lite: false };
console.log(JSON.stringify({ models: models.map((model) => ({ ...model, ...direct })) }));`;

const COMMAND = `set -eo pipefail
export CODEX_HOME=$(mktemp -d)
codex debug models --bundled < /dev/null | node -e "$DIRECT_TOOLS" > "$CODEX_HOME/models.json"
printf 'model_catalog_json = "%s"\\n%s' "$CODEX_HOME/models.json" "$CODEX_CONFIG" > "$CODEX_HOME/config.toml"
exec codex exec --ephemeral --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox --model="$MILLWRIGHT_MODEL_NAME" -`;

const FEATURES_OFF = [
  "multi_agent",
  "goals",
  "hooks",
  "plugins",
  "apps",
  "shell_snapshot",
  "enable_request_compression",
];

function config({ gateway, workspace }: Launch): string {
  return `model_provider = "gateway"
web_search = "disabled"
project_doc_max_bytes = 0
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
${FEATURES_OFF.map((feature) => `features.${feature} = false`).join("\n")}

[projects.${JSON.stringify(workspace.root)}]
trust_level = "untrusted"

[model_providers.gateway]
name = "Millwright"
base_url = "${gateway.url}/v1"
env_key = "MILLWRIGHT_GATEWAY_TOKEN"
stream_idle_timeout_ms = ${WAIT_MS}

[mcp_servers.${MCP_SERVER}]
url = "${gateway.url}/mcp"
bearer_token_env_var = "MILLWRIGHT_GATEWAY_TOKEN"
required = true
tool_timeout_sec = ${WAIT_MS / 1_000}
`;
}

export function launchCodex(launch: Launch): Promise<ExecResult> {
  return execAgent(launch, {
    command: COMMAND,
    stdin: withInstructions(launch),
    env: { DIRECT_TOOLS, CODEX_CONFIG: config(launch) },
  });
}
