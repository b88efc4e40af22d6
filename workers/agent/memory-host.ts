import type { Turn } from "@/server/core/agents/turn";
import type { AgentHost } from "./agent-host";

/** For a conversation outside any run: nothing is stored, and only the agent's own limits apply. */
export function memoryHost(onText: (delta: string) => void = () => {}): AgentHost & { history: Turn[] } {
  const history: Turn[] = [];
  const record = async (turn: Turn | null): Promise<void> => {
    if (turn) history.push(turn);
  };
  return {
    history,
    recordPrompt: record,
    recordResult: record,
    reserve: async ({ maxOutputTokens }) => ({ id: String(history.length), maxOutputTokens }),
    settle: (_reservation, _usage, turn) => record(turn),
    messages: () => [],
    onText,
  };
}
