import { type Effort, nearestEffort } from "@/server/core/models/effort";
import type { ExecResult } from "@/workers/sandbox/workspace/workspace";
import { execAgent, knownWindow, type Launch, WAIT_MS, withInstructions } from "./launch";
import { MCP_SERVER } from "./wire-request";

/** Newer models would call tools from inside scripts and sub-agents, where the gateway cannot follow them. */
const DIRECT_TOOLS = `const { models } = JSON.parse(require("fs").readFileSync(0));
const direct = { tool_mode: undefined, multi_agent_version: undefined, supports_search_tool: false, use_responses_lite: false };
console.log(JSON.stringify({ models: models.map((model) => ({ ...model, ...direct })) }));`;

/** With its home under /tmp, Codex would not put `apply_patch` on the PATH. */
const COMMAND = `set -eo pipefail
export CODEX_HOME=$(mktemp -d ~/.codex-XXXXXX)
codex debug models --bundled < /dev/null | node -e "$DIRECT_TOOLS" > "$CODEX_HOME/models.json"
printf 'model_catalog_json = "%s"\\n%s' "$CODEX_HOME/models.json" "$CODEX_CONFIG" > "$CODEX_HOME/config.toml"
exec codex exec --ephemeral --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox --model="$MILLWRIGHT_MODEL_NAME" -`;

const FEATURES_OFF = ["goals", "hooks", "plugins", "apps", "shell_snapshot", "enable_request_compression"];

/** Codex sends its level unchecked, and many models refuse the lowest and the highest. */
const COMMON_EFFORTS: Effort[] = ["low", "medium", "high"];

/** The setting has a new name, which older releases refuse. */
function subAgentsOff(version: string | undefined): string {
  const isOlder = version !== undefined && version.localeCompare("0.177", "en", { numeric: true }) < 0;
  return isOlder ? "features.multi_agent = false" : "agents.enabled = false";
}

function config({ gateway, workspace, model }: Launch, version: string | undefined): string {
  const effort = nearestEffort(model.access.effort, { ...model.facts, efforts: model.facts.efforts ?? COMMON_EFFORTS });
  const window = knownWindow(model);
  return `model_provider = "gateway"
${effort ? `model_reasoning_effort = "${effort === "off" ? "none" : effort}"` : ""}
${window ? `model_context_window = ${window}` : ""}
web_search = "disabled"
project_doc_max_bytes = 0
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
${subAgentsOff(version)}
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

export function launchCodex(launch: Launch, version?: string): Promise<ExecResult> {
  return execAgent(launch, {
    command: COMMAND,
    stdin: withInstructions(launch),
    env: { DIRECT_TOOLS, CODEX_CONFIG: config(launch, version) },
  });
}
