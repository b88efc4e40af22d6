import type { HarnessChoice } from "@/server/core/agents/harness";

export const HARNESS_NAMES: Record<HarnessChoice["kind"], string> = {
  "built-in": "Built-in loop",
  "claude-code": "Claude Code",
  codex: "Codex",
  acp: "ACP agent",
  attended: "Attended",
};

export const HARNESS_HINTS: Record<HarnessChoice["kind"], string> = {
  "built-in": "Millwright's own loop, with any model.",
  "claude-code": "Runs in the sandbox. It needs a model that speaks Anthropic's Messages.",
  codex: "Runs in the sandbox. It needs a model that speaks OpenAI's Responses.",
  acp: "Any Agent Client Protocol agent, run in the sandbox.",
  attended: "People do the work with their own interactive agent. It needs no API key, and is not metered.",
};
