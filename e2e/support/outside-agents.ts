import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ScriptedAnswer } from "@/demo/scripted-model/script";
import type { Harness } from "@/server/core/agents/harness";

type Call = NonNullable<ScriptedAnswer["calls"]>[number];

interface OutsideAgent {
  harness: Harness;
  model: string;
  /** A call of the agent's own shell tool. */
  shell(command: string): Call;
  /** A call of the tool with which the agent reads a file. */
  read(path: string): Call;
  /** A call of one of Millwright's tools, under the name that the agent gives it. */
  ours(name: string, input: unknown): Call;
}

/** Kept between runs, as the three agents are about a gigabyte to download. */
export const HARNESS_HOME = join(tmpdir(), `millwright-harness-cache-${process.getuid?.()}`);
export const INSTALL_MS = 600_000;

const opencode: Harness = {
  kind: "acp",
  install: "npm install --global --prefix ~/.local opencode-ai@1.19.5",
  command: "opencode acp",
  env: {
    OPENCODE_DISABLE_MODELS_FETCH: "true",
    OPENCODE_DISABLE_PROJECT_CONFIG: "true",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: "gateway/model",
      provider: {
        gateway: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: "{env:OPENAI_BASE_URL}", apiKey: "{env:OPENAI_API_KEY}" },
          models: { model: { modalities: { input: ["text", "image"], output: ["text"] } } },
        },
      },
    }),
  },
};

export const agents: Record<Harness["kind"], OutsideAgent> = {
  "claude-code": {
    harness: { kind: "claude-code" },
    model: "anthropic:claude-sonnet-4-6",
    shell: (command) => ({ tool: "Bash", input: { command } }),
    read: (path) => ({ tool: "Read", input: { file_path: path } }),
    ours: (name, input) => ({ tool: `mcp__millwright__${name}`, input }),
  },
  codex: {
    harness: { kind: "codex" },
    model: "openai:gpt-6-astra",
    shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    read: (path) => ({ tool: "exec_command", input: { cmd: `cat ${path}` } }),
    ours: (tool, input) => ({ tool, namespace: "mcp__millwright", input }),
  },
  acp: {
    harness: opencode,
    model: "openai-compatible:scripted",
    shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
    read: (path) => ({ tool: "read", input: { filePath: path } }),
    ours: (name, input) => ({ tool: `millwright_${name}`, input }),
  },
};
